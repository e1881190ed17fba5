import { send } from "./send.js";

/**
 * @typedef {{ sessionID: string }} Session
 * @typedef {Session & { tool: string, callID: string }} Call
 * @typedef {{ type: string, text?: string, synthetic?: boolean }} Part
 * @typedef {{ agent?: string, recalled?: string[], said?: string }} State
 */

/**
 * The plugin for OpenCode.
 * @param {{ directory: string }} project
 */
export async function Otomo({ directory }) {
	/** @type {Map<string, State>} */
	const sessions = new Map();
	/**
	 * OpenCode takes no text for the model before a call, so it waits for the result.
	 * @type {Map<string, string>}
	 */
	const notes = new Map();

	/** @param {string} id */
	const state = (id) => {
		const found = sessions.get(id) ?? {};
		sessions.set(id, found);
		return found;
	};

	/** @type {(name: string, id: string, event?: object) => ReturnType<typeof send>} */
	const forward = (name, id, event) =>
		send(name, { session_id: id, cwd: directory, ...event });

	return {
		/** @type {(input: Session, output: { message: { agent: string }, parts: Part[] }) => Promise<void>} */
		"chat.message": async ({ sessionID }, { message, parts }) => {
			const typed = parts.filter((part) => !part.synthetic);
			// OpenCode also writes to itself, which must not end a hard stop.
			if (typed.length === 0) return;
			const { context } = await forward("UserPromptSubmit", sessionID, {
				prompt: typed.flatMap((part) => part.text ?? []).join("\n"),
			});
			// No fact is given twice, and a system prompt is no part of the history.
			const { recalled = [] } = state(sessionID);
			if (context) recalled.push(context);
			sessions.set(sessionID, { agent: message.agent, recalled });
		},

		/** @type {(input: Partial<Session>, output: { system: string[] }) => Promise<void>} */
		"experimental.chat.system.transform": async ({ sessionID }, { system }) => {
			const recalled = sessions.get(sessionID ?? "")?.recalled;
			if (recalled) system.push(...recalled);
		},

		/** @type {(input: Call, output: { args: object }) => Promise<void>} */
		"tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
			const { block, context } = await forward("PreToolUse", sessionID, {
				tool_name: tool,
				tool_input: args,
				tool_use_id: callID,
				permission_mode: state(sessionID).agent,
			});
			if (block) throw new Error(block);
			if (context) notes.set(callID, context);
		},

		/** @type {(input: Call & { args: object }, output?: { output?: string, metadata?: { exit?: number | null } }) => Promise<void>} */
		"tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
			if (typeof result?.output !== "string") return;
			const exit = result.metadata?.exit;
			const { output, context } = await forward("PostToolUse", sessionID, {
				tool_name: tool,
				tool_input: args,
				tool_use_id: callID,
				tool_response: result.output,
				failed: exit !== undefined && exit !== 0,
			});
			const texts = [output ?? result.output, notes.get(callID), context];
			notes.delete(callID);
			result.output = texts.filter(Boolean).join("\n\n");
		},

		/** @type {(input: Session, output: { text: string }) => Promise<void>} */
		"experimental.text.complete": async ({ sessionID }, { text }) => {
			state(sessionID).said = text;
		},

		/** @type {(input: Session, output: { context: string[] }) => Promise<void>} */
		"experimental.session.compacting": async ({ sessionID }, output) => {
			const { context } = await forward("PreCompact", sessionID);
			if (context) output.context.push(context);
			state(sessionID).recalled = [];
		},

		/** @param {{ event: { type: string, properties: Session } }} input */
		event: async ({ event: { type, properties } }) => {
			if (type !== "session.idle") return;
			await forward("Stop", properties.sessionID, {
				last_assistant_message: state(properties.sessionID).said,
			});
		},

		dispose: async () => {
			for (const [id, { said }] of sessions) {
				await forward("SessionEnd", id, { last_assistant_message: said });
			}
		},
	};
}
