// A reader's progress, which the browser keeps for each page. Several tabs can be open at once.

const progressKey = (title) => `workflowsedu: ${title}`;

/** A sandboxed frame has no storage, and its progress lasts only until it is loaded again. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const finishedIn = (title) => withStorage((storage) => [...JSON.parse(storage.getItem(progressKey(title)))]) ?? [];

/** In the index, each lesson has the names of its steps. */
function showProgress() {
  for (const item of document.querySelectorAll("[data-steps]")) {
    const [steps, finished] = [JSON.parse(item.dataset.steps), finishedIn(item.firstChild.textContent)];
    const done = steps.filter((step) => finished.includes(step)).length;
    const text = done === steps.length ? "✓ Done" : `${done} of ${steps.length} steps`;
    item.replaceChildren(item.firstChild, steps.length ? ` · ${text}` : "");
  }
}
for (const event of ["storage", "pageshow"]) addEventListener(event, showProgress);
showProgress();
