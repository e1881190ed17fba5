// Answers the relay. It can be told three things, each with the id of a clip and
// nothing else: probe, arm and disarm.

import { isEnabled } from "./site.js";

const version = 1;

/** @type {chrome.runtime.Port | null} */
let relay = null;

/**
 * The clip under way, bound to the relay that asked and the tab that answered.
 * @typedef {object} Clip
 * @property {string} id
 * @property {chrome.runtime.Port} relay
 * @property {number} tab
 * @property {chrome.runtime.Port} [picker]
 */

/** @type {Clip | null} */
let clip = null;

/** Keeps a relay running for as long as any site is enabled. */
async function connect() {
	const { origins = [] } = await chrome.permissions.getAll();
	if (origins.length === 0) {
		disarm();
		relay?.disconnect();
		relay = null;
	} else if (!relay) {
		const port = chrome.runtime.connectNative("otomo.assistant");
		relay = port;
		port.onMessage.addListener((message) => obey(port, message));
		port.onDisconnect.addListener(() => {
			console.info("The relay has ended.", chrome.runtime.lastError?.message);
			disarm();
			relay = null;
		});
	}
}

/**
 * @param {chrome.runtime.Port} port
 * @param {{v: number, type: string, id: string}} message
 */
function obey(port, { v, type, id }) {
	const current = clip?.id === id && clip.relay === port ? clip : null;
	const decline = () =>
		port.postMessage({ v: version, type: "unavailable", id });
	if (v !== version) decline();
	else if (type === "probe") probe(port, id).catch(decline);
	else if (type === "arm" && current) arm(current).catch(decline);
	else if (type === "arm") decline();
	else if (type === "disarm" && current) disarm();
}

/**
 * Says nothing of a page but that it is unavailable, unless its site is enabled.
 * @param {chrome.runtime.Port} port
 * @param {string} id
 */
async function probe(port, id) {
	disarm();
	const [tab] = await chrome.tabs.query({
		active: true,
		lastFocusedWindow: true,
	});
	if (tab?.id === undefined || !(await isEnabled(tab.url)))
		throw new Error("the site is not enabled");
	clip = { id, relay: port, tab: tab.id };
	port.postMessage({
		v: version,
		type: "ready",
		id,
		title: tab.title?.slice(0, 200),
	});
}

/** @param {Clip} armed */
async function arm(armed) {
	const tab = await chrome.tabs.get(armed.tab);
	if (!tab.active || !(await isEnabled(tab.url)))
		throw new Error("the page has changed");
	const zoom = await chrome.tabs.getZoom(armed.tab);
	const [ran] = await chrome.scripting.executeScript({
		target: { tabId: armed.tab },
		files: ["describe.js", "picker.js"],
	});
	if ("error" in ran) throw ran.error;
	if (clip !== armed) return;

	/** @param {object} answer */
	const finish = (answer) => {
		if (clip !== armed) return;
		disarm();
		armed.relay.postMessage({
			...answer,
			v: version,
			id: armed.id,
			title: tab.title?.slice(0, 200),
		});
	};
	// The port leads to one document, and closes if the tab goes anywhere else.
	armed.picker = chrome.tabs.connect(armed.tab, { frameId: 0 });
	armed.picker.onMessage.addListener(finish);
	armed.picker.onDisconnect.addListener(() => {
		console.info("The page has gone.", chrome.runtime.lastError?.message);
		finish({ type: "cancelled" });
	});
	armed.picker.postMessage({ zoom });
}

function disarm() {
	clip?.picker?.disconnect();
	clip = null;
}

chrome.runtime.onStartup.addListener(connect);
chrome.permissions.onAdded.addListener(connect);
chrome.permissions.onRemoved.addListener(connect);
// A relay that has ended is started again when the user next comes to the browser.
chrome.windows.onFocusChanged.addListener(connect);
connect();
