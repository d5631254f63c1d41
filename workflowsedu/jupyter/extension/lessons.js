// Runs a lesson's labs when it is opened. `write_extension` puts NAME, SHIPPED and STYLE above this.

const WIDGET = "application/vnd.jupyter.widget-view+json";
const STOPPED = ["restarting", "autorestarting", "dead"];

const hasTag = (cell, tag) => [cell.model.getMetadata("tags")].flat().includes(tag);
const hasFailedToDraw = (cell) => cell.node.querySelector(".jp-OutputArea-output.jupyter-widgets:not(:has(*))") !== null;
const whenVisible = (node) =>
  new Promise((resolve) => new IntersectionObserver((seen) => seen.some((s) => s.isIntersecting) && resolve()).observe(node));

class Lesson {
  constructor(panel, shipped) {
    Object.assign(this, { panel, shipped, notebook: panel.content, model: panel.model, session: panel.sessionContext });
    this.starting = true;
  }

  /** Whether the cell shows a lab, with exactly the code that this lesson came with. */
  isLab = (cell) => cell.model.type === "code" && hasTag(cell, "lab") && this.shipped.includes(cell.model.sharedModel.getSource());
  isText = (cell) => cell.model.type === "markdown" && cell.model.getMetadata("editable") === false;

  execute = (cell) => cell.constructor.execute(cell, this.session);

  get labs() {
    return this.notebook.widgets.filter(this.isLab);
  }

  async open() {
    this.forgetSavedWidgets();
    this.askToSaveOnlyChanges();
    this.guardCells();
    this.offerToRunAgain();
    this.showAgainIfUndrawn();
    await whenVisible(this.panel.node);
    await this.run();
  }

  /** Runs the labs, first to last, without selecting a cell or scrolling. */
  async run() {
    this.starting = true;
    this.refresh();
    try {
      await this.session.ready;
      if (this.session.session?.kernel?.status === "dead") await this.session.shutdown();
      if (!this.session.session?.kernel) await this.session.changeKernel({ name: this.session.specsManager.specs.default });
      await Promise.allSettled(this.labs.map(this.execute));
    } finally {
      this.starting = false;
      this.refresh();
    }
  }

  /**
   * After a reload, a lab's widget is shown while the widget manager still fetches it from the kernel. The manager
   * waits two seconds, and does not look again. So if it finishes just then, as on a busy machine, it reports "model not
   * found" of a model that it has. A second showing finds it. A lab that fails even then counts as stopped.
   */
  showAgainIfUndrawn() {
    const shownAgain = new WeakSet();
    const look = () => {
      const undrawn = this.labs.filter(hasFailedToDraw);
      for (const cell of undrawn.filter((each) => !shownAgain.has(each))) {
        shownAgain.add(cell);
        this.execute(cell);
      }
      if (undrawn.length) this.refresh();
    };
    const isOutput = ({ target }) => target.classList.contains("jp-OutputArea-output");
    const watcher = new MutationObserver((changes) => changes.some(isOutput) && look());
    for (const { node } of this.labs) watcher.observe(node, { subtree: true, attributeFilter: ["class"] });
    this.panel.disposed.connect(() => watcher.disconnect());
  }

  /** A file holds only a widget's id, which means nothing to another kernel. */
  forgetSavedWidgets() {
    this.wasChanged = this.model.dirty;
    for (const { model } of this.notebook.widgets) {
      if (model.outputs?.toJSON().some((output) => output.data?.[WIDGET])) model.clearExecution();
    }
  }

  /** The notebook as text, without what opening it changes. */
  learnersPart() {
    const { kernelspec, language_info, ...metadata } = this.model.metadata;
    const cells = this.notebook.widgets.map((cell) => (this.isLab(cell) ? cell.model.sharedModel.getSource() : cell.model.toJSON()));
    return JSON.stringify([metadata, cells]);
  }

  askToSaveOnlyChanges() {
    let saved = this.wasChanged ? null : this.learnersPart();
    let saving = saved;
    const check = () => {
      if (!this.panel.isDisposed && this.model.dirty && this.learnersPart() === saved) this.model.dirty = false;
    };
    this.panel.context.saveState.connect((_, state) => {
      if (state === "started") saving = this.learnersPart();
      if (state === "completed") saved = saving;
    }, this.panel);
    this.model.stateChanged.connect(() => queueMicrotask(check), this.panel);
    check();
  }

  /** On our text and labs, JupyterLab would take a double click or a letter as an order to edit. */
  guardCells() {
    const isOurs = ({ target }) => {
      const cell = this.notebook.widgets.find(({ node }) => node.contains(target));
      return cell && (this.isLab(cell) || this.isText(cell)) && !target.closest(".wfe-lab, .cm-editor");
    };
    const onKey = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !isOurs(event)) return;
      if (event.key.length === 1 || event.key === "Enter") event.stopPropagation();
      if (event.key === "Enter" && event.shiftKey) {
        this.notebook.activeCellIndex += 1;
        this.notebook.activeCell.node.focus();
      }
    };
    this.panel.node.addEventListener("keydown", onKey, true);
    this.panel.node.addEventListener("dblclick", (event) => isOurs(event) && event.stopPropagation(), true);
  }

  offerToRunAgain() {
    this.notice = Object.assign(document.createElement("div"), { className: "wfe-stopped", role: "alert" });
    const button = Object.assign(document.createElement("button"), { textContent: "Bring the labs back", onclick: () => this.run() });
    button.className = "jp-Button jp-mod-styled jp-mod-accept";
    this.notice.append("The labs have stopped.", button);
    this.panel.node.append(this.notice);

    const markStopped = () => {
      for (const { model } of this.labs) Object.assign(model, { executionCount: null, executionState: "idle" });
    };
    this.session.statusChanged.connect((_, status) => STOPPED.includes(status) && markStopped(), this.panel);
    this.session.kernelChanged.connect((_, { oldValue }) => oldValue && markStopped(), this.panel);
    this.model.sharedModel.changed.connect(() => queueMicrotask(() => this.refresh()), this.panel);
    this.refresh();
  }

  /** Gives the cells the classes that the style sheet needs, and shows or hides the notice. */
  refresh() {
    if (this.panel.isDisposed) return;
    const cells = this.notebook.widgets;
    const runsByItself = this.labs.length > 0 && cells.every((cell) => this.isLab(cell) || !hasTag(cell, "lab"));
    const isDown = (cell) => cell.model.executionCount === null || hasFailedToDraw(cell);
    const stopped = this.labs.some((cell) => cell.model.executionState !== "running" && isDown(cell));
    for (const cell of cells) {
      cell.toggleClass("wfe-lab-cell", this.isLab(cell));
      cell.toggleClass("wfe-text-cell", this.isText(cell));
      cell.toggleClass("wfe-needless", runsByItself && hasTag(cell, "how-to-run"));
    }
    const wasHidden = this.notice.hidden;
    this.notice.hidden = this.starting || !stopped;
    const isInUse = this.panel.node.contains(document.activeElement) || document.activeElement === document.body;
    const isTyping = document.activeElement.closest(".cm-editor");
    if (wasHidden && !this.notice.hidden && isInUse && !isTyping) this.notice.lastChild.focus();
    this.panel.node.dataset.labs = this.starting ? "starting" : stopped ? "stopped" : "live";
  }
}

/** JupyterLab follows a link to a notebook in text, but not in a widget. */
function followLessonLink(app, event) {
  const name = event.target.closest?.(".wfe-lab a[href$='.ipynb']")?.getAttribute("href");
  const path = Object.keys(SHIPPED).find((each) => each.split("/").at(-1) === name);
  if (!path) return;
  event.preventDefault();
  app.commands.execute("docmanager:open", { path });
}

function activate(app) {
  document.addEventListener("click", (event) => followLessonLink(app, event));
  document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
  app.docRegistry.addWidgetExtension("Notebook", {
    createNew(panel, context) {
      if (Object.hasOwn(SHIPPED, context.path)) context.ready.then(() => new Lesson(panel, SHIPPED[context.path]).open());
    },
  });
}

// What JupyterLab expects of a prebuilt extension: a container that gives a module of plugins.
const plugin = { id: `${NAME}:plugin`, autoStart: true, activate };
(window._JUPYTERLAB ??= {})[NAME] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
