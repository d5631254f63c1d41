// Joins the player to a notebook. It follows player.js in one module.

/** Loads Vega from the kernel's runtime widget, once for each page and version. */
async function loadRuntime(model, host) {
  const runtime = await host.getModel(model.get("runtime"));
  const loaded = (globalThis.workflowseduVega ??= {});
  loaded[runtime.get("version")] ??= (async () => {
    const url = URL.createObjectURL(new Blob([runtime.get("bundle")], { type: "text/javascript" }));
    await import(url);
    URL.revokeObjectURL(url);
    return globalThis.vegaEmbed;
  })();
  return { vegaEmbed: await loaded[runtime.get("version")], setup: runtime.get("setup") };
}

/** Draws each Vega-Lite spec in turn. Returns `show` and `destroy`, as a player has. */
function mountChart(root, vegaEmbed, { style: config }) {
  let drawn = Promise.resolve();
  const after = (next) => (drawn = drawn.then((chart) => (chart?.finalize(), next())));
  root.classList.add("wfe-plain");
  return { show: (spec) => after(() => vegaEmbed(root, spec, { ...EMBEDDING, config })), destroy: () => after(() => {}) };
}

/** Draws one panel with no clock. `onPick` is told the focus of a target that is clicked. */
function mountPicker(root, vegaEmbed, { templates, palettes }, { onResize, onPick }) {
  const chart = Object.assign(element("div"), { className: "wfe-chart" });
  root.classList.add("wfe-picker");
  root.append(chart);
  let drawn = Promise.resolve();
  let picture, palette, isNew;
  const draw = () =>
    (drawn = drawn.then(() => {
      if (isNew) panels.arrange(picture, chart.clientWidth);
      isNew = false;
      return panels.draw({ t: 0, palette, motion: false });
    }));
  const panels = mountPanels(chart, vegaEmbed, templates, false, draw);
  const unfollow = followTheme((dark) => ((palette = palettes[dark ? "dark" : "light"]), draw()));
  const observer = new ResizeObserver(() => chart.clientWidth && onResize(chart.clientWidth));
  observer.observe(chart);
  root.onclick = () => panels.focus() > 0 && onPick(panels.focus());
  return {
    show: (shown) => ((picture = shown), (isNew = true), draw()),
    destroy: () => (observer.disconnect(), unfollow(), panels.destroy()),
  };
}

export default {
  async render({ model, el, host }) {
    const { vegaEmbed, setup } = await loadRuntime(model, host);
    const mount = { player: mountPlayer, chart: mountChart, picker: mountPicker }[model.get("mount")];
    let timer = 0;
    // The player scales its picture at once. The kernel lays it out anew when the width rests.
    const onResize = (width) => {
      clearTimeout(timer);
      timer = setTimeout(() => (model.set("width", width), model.save_changes()), 100);
    };
    const screen = mount(el, vegaEmbed, JSON.parse(setup), { onResize, onPick: (focus) => model.send({ focus }) });
    const show = () => model.get("content") && screen.show(JSON.parse(model.get("content")));
    model.on("change:content", show);
    await show();
    return () => {
      model.off("change:content", show);
      clearTimeout(timer);
      screen.destroy();
      el.replaceChildren(); // ipywidgets keeps the element of a removed view.
    };
  },
};
