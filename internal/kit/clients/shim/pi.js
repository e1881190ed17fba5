import { send } from "./send.js";

/**
 * @typedef {{ type: string, text?: string }} Part
 * @typedef {{ toolName: string, toolCallId: string, parentToolCallId?: string, input: object }} Call
 * @typedef {object} Events
 * @property {object} session_start
 * @property {{ prompt: string }} before_agent_start
 * @property {Call} tool_call
 * @property {Call & { content: Part[], isError: boolean, details?: object }} tool_result
 * @property {object} session_compact
 * @property {{ messages: { role: string, content?: string | Part[] }[] }} agent_end
 * @property {object} session_shutdown
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {{ getSessionId(): string }} sessionManager
 * @property {{ confirm(title: string, text: string, options: { timeout?: number }): Promise<boolean> }} ui
 *
 * @typedef {object} Agent
 * @property {<E extends keyof Events>(name: E, handler: (event: Events[E], ctx: Context) => Promise<unknown>) => void} on
 * @property {() => string[]} getActiveTools
 */

/** @param {string | Part[]} content */
const textOf = (content = "") =>
	typeof content === "string"
		? content
		: content.flatMap((part) => part.text ?? []).join("\n");

/** @param {Call} call */
const tool = (call) => ({
	tool_name: call.toolName,
	tool_input: call.input,
	tool_use_id: call.toolCallId,
});

/**
 * The extension for omp and for Pi.
 * @param {Agent} pi
 */
export default function otomo(pi) {
	/**
	 * Neither client takes text for the model before a call, so it waits for the result.
	 * @type {Map<string, string>}
	 */
	const notes = new Map();

	/** @type {(name: string, ctx: Context, event?: object) => ReturnType<typeof send>} */
	const forward = (name, ctx, event) =>
		send(name, {
			session_id: ctx.sessionManager.getSessionId(),
			cwd: ctx.cwd,
			...event,
		});

	/**
	 * A handler that throws would block the call.
	 * @type {Agent["on"]}
	 */
	const on = (name, handler) =>
		pi.on(name, (event, ctx) => handler(event, ctx).catch(() => undefined));

	on("session_start", async (_, ctx) => {
		await forward("SessionStart", ctx);
	});

	on("before_agent_start", async ({ prompt }, ctx) => {
		const { context } = await forward("UserPromptSubmit", ctx, { prompt });
		if (!context) return;
		return {
			message: { customType: "otomo", content: context, display: false },
		};
	});

	on("tool_call", async (call, ctx) => {
		let reply = await forward("PreToolUse", ctx, {
			...tool(call),
			can_ask: ctx.hasUI,
			active_tools: pi.getActiveTools(),
		});
		if (reply.context) notes.set(call.toolCallId, reply.context);
		if (reply.ask) {
			const approved = await ctx.ui
				.confirm("Run this command?", reply.ask, { timeout: reply.ask_ms })
				.catch(() => false);
			await forward("Answer", ctx, { ...tool(call), approved });
			if (approved) reply = {};
		}
		if (!reply.block) return;
		notes.delete(call.toolCallId);
		return { block: true, reason: reply.block };
	});

	on("tool_result", async (result, ctx) => {
		const { output, context } = await forward("PostToolUse", ctx, {
			...tool(result),
			tool_response: textOf(result.content),
			failed: result.isError,
			details: result.details,
			for_script: Boolean(result.parentToolCallId),
		});
		const added = [notes.get(result.toolCallId), context].filter(Boolean);
		notes.delete(result.toolCallId);
		// A script of Pi's made this call, and needs its result whole. The model reads the script's.
		const parent = result.parentToolCallId;
		if (parent) {
			const all = [notes.get(parent), ...added].filter(Boolean);
			if (all.length > 0) notes.set(parent, all.join("\n\n"));
			return;
		}
		if (!output && added.length === 0) return;
		const kept = result.content.filter((part) => !output || !part.text);
		const texts = output ? [output, ...added] : added;
		return {
			content: [...kept, ...texts.map((text) => ({ type: "text", text }))],
			isError: result.isError,
		};
	});

	on("session_compact", async (_, ctx) => {
		await forward("PreCompact", ctx);
	});

	on("agent_end", async ({ messages }, ctx) => {
		const last = messages.findLast(({ role }) => role === "assistant");
		await forward("Stop", ctx, {
			last_assistant_message: textOf(last?.content),
		});
	});

	on("session_shutdown", async (_, ctx) => {
		await forward("SessionEnd", ctx);
	});
}
