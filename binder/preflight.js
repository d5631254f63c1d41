// JupyterLite waits for ever in a browser that lacks what it needs. This says so, and links to the lesson as a page.
// build_lite.py puts ROOT, the way up to the site's folder, and PAGES, the lessons that have one, above this.

const NEEDS = {
  "WebAssembly is turned off in this browser": () => new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)),
  "this page may not use the browser's storage, as happens in some frames": () => localStorage && indexedDB.deleteDatabase("probe"),
};

function fails(probe) {
  try {
    return !probe();
  } catch {
    return true;
  }
}

const obstacle = Object.keys(NEEDS).find((need) => fails(NEEDS[need]));
if (obstacle) {
  const asked = new URLSearchParams(location.search).get("path") ?? "";
  const page = PAGES.find((stem) => asked.endsWith(`${stem}.ipynb`)) ?? "index";
  const link = Object.assign(document.createElement("a"), { href: `${ROOT}pages/${page}.html` });
  link.textContent = page === "index" ? "Open the lessons as pages" : "Open this lesson as a page";
  const body = document.createElement("body");
  body.style.cssText = "max-width: 40em; margin: 4em auto; padding: 0 1em; font: 18px/1.5 sans-serif";
  body.append(`The notebooks cannot run here: ${obstacle}. `, link, ", with the same pictures and controls.");
  // This makes text of the rest of the page. After `window.stop()`, Chromium would never paint.
  document.write("<plaintext hidden>");
  addEventListener("DOMContentLoaded", () => document.documentElement.replaceChildren(body));
}
