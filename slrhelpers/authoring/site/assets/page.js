const { document } = globalThis;

for (const codeBlock of document.querySelectorAll(".code")) {
  const button = Object.assign(document.createElement("button"), {
    className: "copy",
    textContent: "Copy",
  });
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", () => {
    // navigator.clipboard is blocked on plain http and inside an LMS's frame, but execCommand works.
    document.getSelection().selectAllChildren(codeBlock.querySelector("code"));
    if (document.execCommand("copy")) {
      document.getSelection().removeAllRanges();
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    }
  });
  codeBlock.append(button);
}

// Over file:, a browser displays a notebook as text, and lets a page load it only as a script.
globalThis.saveNotebook = (download, text) => {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download }).click();
};

for (const link of document.querySelectorAll("a[download][href$='.ipynb']")) {
  link.addEventListener("click", (event) => {
    if (link.protocol !== "file:") return;
    event.preventDefault();
    const src = link.href.replace(/notebooks\/([^/]+)\.ipynb$/, "downloads/$1.js");
    document.head.append(Object.assign(document.createElement("script"), { src }));
  });
}

// A formula or a table can't wrap, so one that is wider than the screen says that it scrolls.
for (const block of document.querySelectorAll(".scrollable, math.long")) {
  const hint = Object.assign(document.createElement("span"), {
    className: "scroll-hint",
    textContent: "Scroll sideways for the rest →",
  });
  new globalThis.ResizeObserver(() => {
    if (block.scrollWidth > block.clientWidth + 1) block.after(hint);
    else hint.remove();
  }).observe(block);
}
