// A search box in one tag: <script src="https://search.example.org/search-box.js"></script>
// It follows the ARIA combobox pattern, and inserts crawled text only as text nodes.
(() => {
  const script = document.currentScript;
  const api = new URL("api/search", script.src);
  const {
    label = "Search",
    empty = "No page matches.",
    error = "Search is unavailable.",
    limit = "8",
    filter = "",
  } = script.dataset;
  const DEBOUNCE_MS = 120;

  // :where() has no specificity, so any rule of the page overrides these.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :where(.gistmill) { position: relative; max-width: 40rem; color-scheme: light dark; }
    :where(.gistmill input) {
      box-sizing: border-box; width: 100%; padding: .5em .75em; font: inherit;
      font-size: max(1em, 16px); border: 1px solid GrayText; border-radius: .4em;
    }
    :where(.gistmill-popup) {
      position: absolute; z-index: 1000; inset-inline: 0; margin-top: .25em; max-height: 70vh;
      overflow: auto; overflow-wrap: anywhere; border: 1px solid GrayText; border-radius: .4em;
      background: var(--gistmill-background, Canvas); color: var(--gistmill-color, CanvasText);
    }
    :where(.gistmill [role=option], .gistmill [role=status]:not(:empty)) {
      display: block; padding: .6em .75em; color: inherit; text-decoration: none;
    }
    :where(.gistmill [role=option]:hover, .gistmill [aria-selected=true]) {
      background: color-mix(in srgb, var(--gistmill-accent, LinkText) 16%, transparent);
    }
    :where(.gistmill-title) { font-weight: 600; color: var(--gistmill-accent, LinkText); }
    :where(.gistmill-summary, .gistmill-snippet) { margin-top: .2em; font-size: .875em; }
    :where(.gistmill-snippet) { opacity: .8; }
    :where(.gistmill mark) { background: none; color: inherit; font-weight: 700; }
  `);
  document.adoptedStyleSheets.push(sheet);

  function createElement(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  }

  const listId = `gistmill-${Math.random().toString(36).slice(2)}`;
  const input = createElement("input", {
    type: "search", role: "combobox", dir: "auto", autocomplete: "off", maxlength: 200,
    placeholder: label, "aria-label": label, "aria-autocomplete": "list",
    "aria-expanded": false, "aria-controls": listId,
  });
  const list = createElement("div", { id: listId, role: "listbox", "aria-label": label });
  const status = createElement("div", { role: "status" });
  const popup = createElement("div", { class: "gistmill-popup", hidden: "" }, list, status);
  const box = createElement("div", { class: "gistmill", role: "search" }, input, popup);
  if (document.body?.contains(script)) script.after(box);
  else addEventListener("DOMContentLoaded", () => document.body.prepend(box));

  let selectedIndex = -1;
  let request;
  let timer;

  function highlightSnippet({ snippet, marks }) {
    const characters = [...snippet]; // The offsets are in code points.
    const slice = (start, end) => characters.slice(start, end).join("");
    const pieces = marks.flatMap(([start, end], index) => [
      slice(marks[index - 1]?.[1] ?? 0, start),
      createElement("mark", {}, slice(start, end)),
    ]);
    return [...pieces, slice(marks.at(-1)?.[1] ?? 0)];
  }

  function renderHit(hit, index) {
    const section = hit.section && hit.section !== hit.title ? ` › ${hit.section}` : "";
    const attributes = { id: `${listId}-${index}`, role: "option", tabindex: -1, lang: hit.lang };
    return createElement(
      "a",
      { ...attributes, dir: "auto", ...(hit.link && { href: hit.link }) },
      createElement("div", { class: "gistmill-title" }, (hit.title || hit.url) + section),
      createElement("div", { class: "gistmill-summary" }, hit.summary ?? ""),
      createElement("div", { class: "gistmill-snippet" }, ...highlightSnippet(hit)),
    );
  }

  function selectOption(index) {
    list.children[selectedIndex]?.removeAttribute("aria-selected");
    const option = list.children[(selectedIndex = index)];
    option?.setAttribute("aria-selected", true);
    option?.scrollIntoView({ block: "nearest" });
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
  }

  function setOpen(isOpen) {
    popup.hidden = !isOpen || !popup.textContent;
    input.setAttribute("aria-expanded", isOpen && list.children.length > 0);
    selectOption(-1);
  }

  function showResults(hits, message = "") {
    list.replaceChildren(...hits.map(renderHit));
    setOpen(false);
    status.textContent = message;
    setOpen(document.activeElement === input);
  }

  async function search(signal) {
    const q = `${filter} ${input.value}`.trimStart();
    api.search = new URLSearchParams({ q, limit, prefer_lang: document.documentElement.lang });
    try {
      const { hits } = await (await fetch(api, { signal })).json();
      if (!signal.aborted) showResults(hits, hits.length ? "" : empty);
    } catch {
      if (!signal.aborted) showResults([], error);
    }
  }

  input.addEventListener("input", () => {
    request?.abort(); // A slow response must not replace a newer one.
    request = new AbortController();
    clearTimeout(timer);
    if (input.value.trim()) timer = setTimeout(search, DEBOUNCE_MS, request.signal);
    else showResults([]);
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.isComposing) return;
    if (count && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      if (popup.hidden) setOpen(true);
      const isDown = event.key === "ArrowDown";
      selectOption(isDown ? (selectedIndex + 1) % count : (selectedIndex < 1 ? count : selectedIndex) - 1);
    } else if (!popup.hidden && event.key === "Enter") {
      list.children[Math.max(selectedIndex, 0)]?.click();
    } else if (!popup.hidden && event.key === "Escape") {
      setOpen(false);
    } else {
      return;
    }
    event.preventDefault();
  });
  input.addEventListener("focus", () => setOpen(true));
  input.addEventListener("blur", () => setOpen(false));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // Keep the focus.
  popup.addEventListener("click", () => setOpen(false));
})();
