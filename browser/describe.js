// Describes an element by what a reader sees of it. Only what is named here is
// ever read: no value, no handler, and no attribute but these few.
//
// This runs anew for every clip, so it declares nothing but functions.

/**
 * An element, or with no tag a run of text.
 * @typedef {object} Part
 * @property {string} [tag]
 * @property {string} [text]
 * @property {string} [role]
 * @property {string} [name]
 * @property {string} [state]
 * @property {string} [link]
 * @property {Part[]} [children]
 */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Edges */

/**
 * Returns an element's parent as it is drawn, through slots and shadow roots.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
	const parent = element.assignedSlot ?? element.parentNode;
	if (parent instanceof ShadowRoot) return parent.host;
	return parent instanceof Element ? parent : null;
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function childrenOf(element) {
	// What is inside these is only for a browser that cannot show them.
	if (element.matches("audio, canvas, iframe, meter, object, progress, video"))
		return [];
	if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0)
		return element.assignedNodes();
	if (element instanceof HTMLDetailsElement && !element.open)
		return element.querySelectorAll(":scope > summary");
	return (element.shadowRoot ?? element).childNodes;
}

/**
 * Reports whether an element holds what the user typed or chose, or a password.
 * @param {Element} element
 */
function isField(element) {
	return (
		element.matches(
			"input, textarea, select, output, [role~=textbox], [role~=searchbox], [role~=combobox], [role~=spinbutton]",
		) ||
		(element instanceof HTMLElement && element.isContentEditable) ||
		!["", "none"].includes(
			getComputedStyle(element).getPropertyValue("-webkit-text-security"),
		)
	);
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isHidden(element, style) {
	if (element.matches("script, style, noscript, template, [aria-hidden=true]"))
		return true;
	if (Number(style.opacity) < 0.05 || style.filter.includes("opacity(0)"))
		return true;
	if (/^rect\(([01]px,? ?){4}\)$/.test(style.getPropertyValue("clip")))
		return true;
	if (/^(inset\((50|100)%|circle\(0(px|%)?[ )])/.test(style.clipPath))
		return true;
	return (
		style.display !== "contents" &&
		!element.checkVisibility({ opacityProperty: true })
	);
}

/**
 * Reports whether an element's own text can be read against what is behind it.
 * @param {Element} element
 */
function isLegible(element) {
	const style = getComputedStyle(element);
	const clear = /^rgba\(.*, 0\)$/;
	if (style.visibility !== "visible" || style.contentVisibility === "hidden")
		return false;
	if (Number.parseFloat(style.fontSize) < 4) return false;
	for (
		let /** @type {Element | null} */ behind = element;
		behind;
		behind = parentOf(behind)
	) {
		const { backgroundColor, backgroundImage, backgroundClip } =
			getComputedStyle(behind);
		if (backgroundClip === "text") return true;
		if (backgroundImage !== "none") break;
		if (backgroundColor === style.color) return false;
		if (!clear.test(backgroundColor)) break;
	}
	return !clear.test(style.webkitTextFillColor);
}

/**
 * @param {Edges} a
 * @param {Edges} b
 * @returns {Edges}
 */
function overlap(a, b) {
	return {
		left: Math.max(a.left, b.left),
		top: Math.max(a.top, b.top),
		right: Math.min(a.right, b.right),
		bottom: Math.min(a.bottom, b.bottom),
	};
}

/**
 * @param {Edges} box
 * @param {Edges} room
 */
function showsIn(box, room) {
	const { left, top, right, bottom } = overlap(box, room);
	return right - left > 1 && bottom - top > 1;
}

/**
 * Returns all that scrolling a box could bring into sight.
 * @param {Element} scroller
 * @param {Edges} box
 * @returns {Edges}
 */
function scrollable(scroller, box) {
	const top = box.top - scroller.scrollTop;
	const rightToLeft = getComputedStyle(scroller).direction === "rtl";
	const left =
		(rightToLeft ? box.right - scroller.scrollWidth : box.left) -
		scroller.scrollLeft;
	return {
		left,
		top,
		right: left + scroller.scrollWidth,
		bottom: top + scroller.scrollHeight,
	};
}

/**
 * Returns where an element's children can be seen, given where it can.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Edges} room
 */
function roomWithin(element, style, room) {
	if (
		style.overflow === "visible" ||
		element.matches("html, body") ||
		/^(inline|contents)$/.test(style.display)
	)
		return room;
	const box = element.getBoundingClientRect();
	return /auto|scroll/.test(style.overflow) && showsIn(box, room)
		? scrollable(element, box)
		: overlap(box, room);
}

/** @param {string} address */
function bareLink(address) {
	if (!/^https?:/.test(address) || !URL.canParse(address)) return undefined;
	const url = new URL(address);
	return (url.origin + url.pathname).slice(0, 300);
}

/**
 * Returns what an element means, without its children.
 * @param {Element} element
 * @returns {Part}
 */
function partOf(element) {
	/** @param {string} name */
	const attribute = (name) =>
		element.getAttribute(name)?.trim().slice(0, 200) || undefined;
	const part = { tag: element.localName.slice(0, 40), role: attribute("role") };
	if (element instanceof HTMLInputElement) {
		const isButton = ["button", "submit", "reset"].includes(element.type);
		return {
			...part,
			role: element.type,
			name: isButton ? attribute("value") : undefined,
		};
	}
	// A field's name, or that of whatever wraps one, may be made of its value.
	if (isField(element)) return { ...part, role: part.role ?? "field" };
	const named = element.matches(
		"a, button, img, svg, nav, [role=button], [role=link], [role=img], [role=tab]",
	);
	const states = ["disabled", "expanded", "selected", "current"].filter(
		(state) =>
			element.matches(`[${state}], [aria-${state}]:not([aria-${state}=false])`),
	);
	return {
		...part,
		name: named ? (attribute("aria-label") ?? attribute("alt")) : undefined,
		state: states.join(" ") || undefined,
		link:
			element instanceof HTMLAnchorElement ? bareLink(element.href) : undefined,
	};
}

/**
 * Returns an element as a tree and as text. The limits are also in internal/clip/page.go.
 * @param {Element} picked
 * @returns {{element: Part, text: string, cut: boolean}}
 */
// biome-ignore lint/correctness/noUnusedVariables: picker.js calls it
function describe(picked) {
	const maxDepth = 8;
	const left = { nodes: 400 - 1, characters: 12000, visits: 20000 };
	const range = document.createRange();
	let text = "";
	let cut = false;

	/**
	 * @param {Part} parent
	 * @param {Part} child
	 */
	function append(parent, child) {
		left.nodes--;
		parent.children ??= [];
		parent.children.push(child);
	}

	/**
	 * @param {string} words
	 * @param {Part} parent
	 */
	function write(words, parent) {
		const kept = words.slice(0, left.characters);
		const last = parent.children?.at(-1);
		cut ||= kept !== words;
		left.characters -= kept.length;
		text += /(^|\n)$/.test(text) && kept === " " ? "" : kept;
		if (last?.text !== undefined) last.text += kept;
		else if (kept.trim() !== "") append(parent, { text: kept });
	}

	/**
	 * @param {Element} element
	 * @param {Part} parent
	 * @param {number} depth
	 * @param {Edges} room
	 */
	function visitChildren(element, parent, depth, room) {
		const style = getComputedStyle(element);
		const within = roomWithin(element, style, room);
		if (isField(element)) return;
		for (const child of childrenOf(element)) {
			cut ||= --left.visits < 0 || left.nodes < 1 || left.characters < 1;
			if (cut) return;
			if (child instanceof Element) visit(child, parent, depth, within);
			if (!(child instanceof Text)) continue;
			range.selectNode(child);
			const words = style.whiteSpace.startsWith("pre")
				? child.data
				: child.data.replace(/\s+/g, " ");
			if (
				words.trim() === "" ||
				(showsIn(range.getBoundingClientRect(), within) && isLegible(element))
			)
				write(words, parent);
		}
	}

	/**
	 * @param {Element} element
	 * @param {Part} parent
	 * @param {number} depth
	 * @param {Edges} room
	 */
	function visit(element, parent, depth, room) {
		const style = getComputedStyle(element);
		if (isHidden(element, style)) return;
		const inline =
			/^(inline|contents)/.test(style.display) && element.localName !== "br";
		const gap = inline ? "" : style.display === "table-cell" ? "\t" : "\n";
		const wrapper =
			element.matches(
				"div, span, slot, b, i, em, strong, small, font, br, wbr, tbody, svg *",
			) || element.localName.includes("-");
		const meant = !wrapper || element.hasAttribute("role") || isField(element);
		const shown =
			style.visibility === "visible" &&
			showsIn(element.getBoundingClientRect(), room);
		if (gap === "\n" && !text.endsWith(gap)) write(gap, parent);
		if (meant && shown && depth < maxDepth && left.nodes > 0) {
			const part = partOf(element);
			append(parent, part);
			visitChildren(element, part, depth + 1, room);
		} else {
			visitChildren(element, parent, depth, room);
		}
		if (!text.endsWith(gap)) write(gap, parent);
	}

	// Whatever is picked inside a field stands for the field.
	let root = picked;
	let hidden = false;
	for (
		let /** @type {Element | null} */ outer = picked;
		outer;
		outer = parentOf(outer)
	) {
		if (isField(outer)) root = outer;
		hidden ||= Number(getComputedStyle(outer).opacity) < 0.05;
	}
	const element = hidden ? { tag: root.localName } : partOf(root);
	const page = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
	const whole = scrollable(
		document.scrollingElement ?? document.documentElement,
		page,
	);
	// In a pane that scrolls, the element may reach past the page.
	const { top, bottom } = root.getBoundingClientRect();
	if (!hidden)
		visitChildren(root, element, 1, {
			...whole,
			top: Math.min(whole.top, top),
			bottom: Math.max(whole.bottom, bottom),
		});
	return { element, text: text.replace(/[ \t]+$/gm, "").trim(), cut };
}
