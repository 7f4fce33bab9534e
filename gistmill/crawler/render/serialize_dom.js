// Return the page as a reader sees it: with open shadow trees in place, and without its scripts.
() => {
  const inert = document.implementation.createHTMLDocument();
  const copyTree = (node) => {
    const copy = inert.importNode(node, false);
    const assigned = node.assignedNodes?.() ?? [];
    const children = assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
    for (const child of children) {
      if (!child.matches?.("noscript, script:not([type*=json])")) copy.append(copyTree(child));
    }
    return copy;
  };
  return "<!doctype html>" + copyTree(document.documentElement).outerHTML;
}
