// Enables or disables the site in front. The browser's own permissions are the only list.

import { isEnabled, siteOf } from "./site.js";

const [heading, words, button] = /** @type {NodeListOf<HTMLElement>} */ (
	document.querySelectorAll("h1, p, button")
);
const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
const site = siteOf(tab?.url);

async function show() {
	if (!site || !tab.url) {
		words.textContent =
			"Extensions cannot run on this page. A clip here uses the desktop overlay.";
		return;
	}
	const enabled = await isEnabled(tab.url);
	heading.textContent = new URL(tab.url).hostname;
	words.textContent = enabled
		? "Otomo's crosshair picks an element here. Nothing is read until you click one."
		: "Enable this site, and Otomo's crosshair will pick one element of a page.";
	button.textContent = enabled ? "Disable on this site" : "Enable on this site";
	button.hidden = false;
	button.onclick = () => {
		// The request must come straight from the click.
		(enabled
			? chrome.permissions.remove(site)
			: chrome.permissions.request(site)
		).finally(show);
		// Firefox would put its question behind this popup.
		if (!enabled && location.protocol === "moz-extension:") window.close();
	};
}

await show();
