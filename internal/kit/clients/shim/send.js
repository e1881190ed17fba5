// Forwards a coding agent's events to `otomo hook`, which decides everything.
import { spawn } from "node:child_process";

const hook = { binary: "otomo", client: "pi", patience: 80000 };

/**
 * @typedef {object} Reply
 * @property {string} [block] why the call must not run
 * @property {string} [ask] what to ask the user before it runs
 * @property {number} [ask_ms] how long to wait for their answer
 * @property {string} [context] text for the model
 * @property {string} [output] what replaces the tool's output
 */

/** @type {Promise<Reply> | undefined} */
let ending;

/**
 * omp and OpenCode do not wait for the end of a turn, so the next event does.
 * @type {typeof run}
 */
export function send(name, event) {
	const reply = Promise.resolve(ending).then(() => run(name, event));
	if (name === "Stop") ending = reply;
	return reply;
}

/**
 * Any fault gives an empty reply, so that the agent's turn goes on.
 * @param {string} name
 * @param {Record<string, unknown>} event
 * @returns {Promise<Reply>}
 */
async function run(name, event) {
	if (process.env.OTOMO_KIT === "off") return {};
	try {
		const input = JSON.stringify({ hook_event_name: name, ...event });
		const child = spawn(hook.binary, ["hook", hook.client], {
			stdio: ["pipe", "pipe", "ignore"],
			// Not `timeout`, whose timer keeps the agent alive if the binary is missing.
			signal: AbortSignal.timeout(hook.patience + 3000),
		});
		child.on("error", () => child.stdout.destroy());
		child.stdin.on("error", () => {});
		child.stdin.end(input);
		let reply = "";
		for await (const part of child.stdout.setEncoding("utf8")) reply += part;
		return { ...JSON.parse(reply) };
	} catch {
		return {};
	}
}
