// Lets the user pick one element. A pane of glass lies over the page meanwhile, so
// that the click follows no link and reaches no frame.
//
// This runs anew for every clip, so it declares nothing but functions.

/**
 * @param {string} style
 * @param {Node} parent
 */
function addBox(style, parent) {
	const box = document.createElement("div");
	box.style.cssText = `all: initial; position: fixed; box-sizing: border-box; pointer-events: none; ${style}`;
	return parent.appendChild(box);
}

/** Returns the glass, and the frame that goes round an element. */
function makeGlass() {
	const glass = document.createElement("otomo-picker");
	const shadow = glass.attachShadow({ mode: "closed" });
	const rules = [
		"all: initial",
		"position: fixed",
		"inset: 0",
		"z-index: 2147483647",
		"cursor: crosshair",
	];
	glass.style.cssText = rules.map((rule) => `${rule} !important;`).join("");
	const frame = addBox(
		"display: none; border: 2px solid #7aa2f7; background: #7aa2f726",
		shadow,
	);
	const hint = addBox(
		"bottom: 24px; left: 50%; translate: -50%; padding: 8px 14px; border: 2px solid #7aa2f7; " +
			"background: #1a1b26; color: #c0caf5; font: 13px monospace; white-space: nowrap",
		shadow,
	);
	hint.textContent =
		"Click to clip for Otomo · ↑ ↓ more or less · D desktop · Esc cancels";
	document.documentElement.append(glass);
	glass.popover = "manual";
	glass.showPopover();
	return { glass, frame };
}

/**
 * Returns the innermost element at a point, under the glass.
 * @param {DocumentOrShadowRoot} scope
 * @param {MouseEvent} at
 * @returns {Element | undefined}
 */
function elementAt(scope, at) {
	const top = scope
		.elementsFromPoint(at.clientX, at.clientY)
		.find(
			(element) =>
				element.localName !== "otomo-picker" &&
				element.getRootNode() === /** @type {unknown} */ (scope),
		);
	return (top?.shadowRoot && elementAt(top.shadowRoot, at)) ?? top;
}

/**
 * Returns the visible part of an element and the width of the browser's window, in the
 * monitor's pixels. Only a pointer's event tells where in the window the page is.
 * @param {Element} element
 * @param {MouseEvent} at
 * @param {number} zoom
 */
function placeOf(element, at, zoom) {
	// Firefox gives a window's measures in the page's pixels, and Chromium in the desktop's.
	const unit = "mozInnerScreenX" in window ? 1 : zoom;
	const box = overlap(element.getBoundingClientRect(), {
		left: 0,
		top: 0,
		right: innerWidth,
		bottom: innerHeight,
	});
	const dots = devicePixelRatio / unit;
	return {
		x: (at.screenX - screenX + (box.left - at.clientX) * unit) * dots,
		y: (at.screenY - screenY + (box.top - at.clientY) * unit) * dots,
		width: Math.max(0, box.right - box.left) * devicePixelRatio,
		height: Math.max(0, box.bottom - box.top) * devicePixelRatio,
		window: outerWidth * dots,
	};
}

/**
 * @param {chrome.runtime.Port} port
 * @param {number} zoom
 */
function pick(port, zoom) {
	const { glass, frame } = makeGlass();
	const listening = new AbortController();
	/** @type {MouseEvent | undefined} */
	let pointer;
	/** @type {Element[]} From the element under the pointer out to the chosen one. */
	let chain = [];

	function draw() {
		const box = chain.at(-1)?.getBoundingClientRect();
		if (!box) return;
		Object.assign(frame.style, {
			display: "block",
			left: `${box.x}px`,
			top: `${box.y}px`,
		});
		Object.assign(frame.style, {
			width: `${box.width}px`,
			height: `${box.height}px`,
		});
	}

	/** @param {MouseEvent} event */
	function aim(event) {
		const element = elementAt(document, event);
		pointer = event;
		if (element && element !== chain[0]) chain = [element];
		draw();
	}

	function leave() {
		listening.abort();
		glass.remove();
	}

	/** @param {"cancelled" | "unavailable"} type */
	function decline(type) {
		leave();
		port.postMessage({ type });
	}

	function take() {
		const element = chain.at(-1);
		if (!element || !pointer) return;
		leave();
		const answer = {
			type: "picked",
			url: bareLink(location.href),
			place: placeOf(element, pointer, zoom),
			...describe(element),
		};
		// The screenshot is of the real screen, which must have lost the frame by then.
		requestAnimationFrame(() =>
			requestAnimationFrame(() =>
				setTimeout(() => port.postMessage(answer), 30),
			),
		);
	}

	/** @param {KeyboardEvent} event */
	function press({ key }) {
		const outer = chain.length > 0 ? parentOf(chain[chain.length - 1]) : null;
		if (key === "Escape") decline("cancelled");
		else if (key.toLowerCase() === "d") decline("unavailable");
		else if (key === "Enter") take();
		else if (key === "ArrowUp" && outer) chain.push(outer);
		else if (key === "ArrowDown" && chain.length > 1) chain.pop();
		draw();
	}

	/** @param {WheelEvent} event */
	function scroll(event) {
		for (
			let /** @type {Element | null} */ pane = chain[0];
			pane;
			pane = parentOf(pane)
		) {
			const before = pane.scrollTop;
			pane.scrollBy({
				left: event.deltaX,
				top: event.deltaY,
				behavior: "instant",
			});
			if (pane.scrollTop !== before) break;
		}
		aim(event);
	}

	/**
	 * Keeps an event from the page. One that the page made up is not acted on.
	 * @template {keyof WindowEventMap} Type
	 * @param {Type} type
	 * @param {(event: WindowEventMap[Type]) => void} [act]
	 */
	function seize(type, act) {
		/** @param {WindowEventMap[Type]} event */
		const listener = (event) => {
			if (!event.isTrusted) return;
			event.preventDefault();
			event.stopImmediatePropagation();
			act?.(event);
		};
		addEventListener(type, listener, {
			capture: true,
			passive: false,
			signal: listening.signal,
		});
	}

	seize("pointermove", aim);
	seize("pointerdown", aim);
	seize("pointerup");
	seize("click", take);
	seize("contextmenu", () => decline("cancelled"));
	seize("keydown", press);
	seize("wheel", scroll);
	document.addEventListener("visibilitychange", () => decline("cancelled"), {
		signal: listening.signal,
	});
	port.onDisconnect.addListener(leave);
}

// The page cannot see this mark: a content script has globals of its own.
if (!("listensForClips" in globalThis)) {
	Object.assign(globalThis, { listensForClips: true });
	chrome.runtime.onConnect.addListener((port) =>
		port.onMessage.addListener(({ zoom }) => pick(port, zoom)),
	);
}
