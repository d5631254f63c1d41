"""Buttons that save and load a file in the browser. Nothing is written on the server."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from anywidget import AnyWidget
from traitlets import Int, Unicode

from workflowsedu.model.part import ScenarioError

_BUTTON = """
function mount(model, el, onClick) {
  const [button, problem] = ["button", "span"].map((tag) => document.createElement(tag));
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.textContent = model.get("label");
  button.onclick = () => ((problem.textContent = ""), onClick());
  problem.role = "status";
  el.append(button, problem);
  return (sentence) => (problem.textContent = sentence);
}
"""

_DOWNLOAD = """
export default {
  render({ model, el }) {
    const view = Math.random().toString(); // Of two views, only the clicked one saves.
    const player = () => el.closest(":has(.wfe-player)")?.querySelector(".wfe-player");
    const say = mount(model, el, () => model.send({ view, second: player()?.dataset.second }));
    model.on("msg:custom", (answer, buffers) => {
      if (answer.view !== view) return;
      if (answer.problem) return say(answer.problem);
      const href = URL.createObjectURL(new Blob(buffers));
      Object.assign(document.createElement("a"), { href, download: answer.name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  },
};
"""

_UPLOAD = """
const PIECE = 1e6;
export default {
  render({ model, el }) {
    const input = document.createElement("input");
    Object.assign(input, { type: "file", hidden: true, accept: model.get("accept") });
    const say = mount(model, el, () => input.click());
    input.onchange = async () => {
      const [file] = input.files, most = model.get("megabytes");
      input.value = ""; // So that the same file can be chosen again.
      if (file.size > most * 1e6) return say(`${file.name} is over ${most} MB. Choose another.`);
      const content = await file.arrayBuffer();
      for (let start = 0; start <= file.size; start += PIECE) {
        const piece = { name: file.name, first: start === 0, last: start + PIECE > file.size };
        model.send(piece, undefined, [content.slice(start, start + PIECE)]);
      }
    };
    el.append(input);
  },
};
"""


def uploads_allowed() -> bool:
    """Whether a company's file may come to this machine. Public Binder's machines are shared."""
    on_binder = any(name.startswith("BINDER_") for name in os.environ)
    return os.environ.get("WORKFLOWSEDU_UPLOADS", "off" if on_binder else "on") == "on"


class Download(AnyWidget):
    """On a click, saves the `(file name, content)` from `make`, or shows its `ScenarioError`."""

    _esm = _BUTTON + _DOWNLOAD
    label = Unicode().tag(sync=True)
    second: float | None = None
    """Where the clock of the nearest player stood at the click, if the reader had moved it."""

    def __init__(self, label: str, make: Callable[[], tuple[str, bytes]]) -> None:
        super().__init__(label=label)
        self.make = make
        self.on_msg(self._answer)

    def _answer(self, _: Any, request: dict[str, Any], buffers: Sequence[bytes]) -> None:
        self.second = float(request["second"]) if request.get("second") else None
        try:
            name, content = self.make()
        except ScenarioError as error:
            self.send(request | {"problem": str(error)})
        else:
            self.send(request | {"name": name}, [content])


class Upload(AnyWidget):
    """Calls `take(file name, content)` with each file that the user chooses.

    The file comes in pieces. ipywidgets' FileUpload sends one message, and Jupyter drops the
    kernel's connection if that is over 10 MB.
    """

    _esm = _BUTTON + _UPLOAD
    label = Unicode().tag(sync=True)
    accept = Unicode().tag(sync=True)
    megabytes = Int().tag(sync=True)

    def __init__(
        self,
        label: str,
        take: Callable[[str, bytes], object],
        *,
        accept: str = "",
        megabytes: int = 20,
    ) -> None:
        super().__init__(label=label, accept=accept, megabytes=megabytes)
        self.take = take
        self._pieces: list[bytes] = []
        self.on_msg(self._receive)

    def _receive(self, _: Any, piece: dict[str, Any], buffers: Sequence[bytes]) -> None:
        if piece["first"]:
            self._pieces = []
        self._pieces += buffers
        if piece["last"]:
            content, self._pieces = b"".join(self._pieces), []
            self.take(piece["name"], content)
