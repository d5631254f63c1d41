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

export default {
  async render({ model, el, host }) {
    const { vegaEmbed, setup } = await loadRuntime(model, host);
    if (model.get("spec")) {
      const chart = await vegaEmbed(el, JSON.parse(model.get("spec")), { renderer: "svg", actions: false });
      return () => chart.finalize();
    }
    const player = await mountPlayer(el, vegaEmbed, JSON.parse(setup));
    const show = () => model.get("picture") && player.show(JSON.parse(model.get("picture")));
    model.on("change:picture", show);
    await show();
    return () => {
      model.off("change:picture", show);
      player.destroy();
    };
  },
};
