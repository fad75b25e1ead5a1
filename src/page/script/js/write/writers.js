// Which writer a control takes.

import { focusedElement, hasFocus } from "../facts/dom.js";
import { hidesLines } from "../facts/editor-text.js";
import { isPassword } from "../facts/passwords.js";
import { shownValue } from "../facts/value.js";
import { boxesWriter } from "./boxes.js";
import { drawnWriter, sinkWriter } from "./drawn.js";
import { nativeWriter, valuedWriter } from "./native.js";
import { richWriter } from "./rich.js";
import { sliderWriter } from "./slider.js";

/** @import {Control} from "../model/control.js" */

/** An editor may begin to leave lines out at any time, so this is asked anew for each step. @param {Control} control */
export function writerOf({ kind, el }) {
  if (kind === "rich") return hidesLines(el) ? drawnWriter : richWriter;
  return {
    native: nativeWriter,
    valued: valuedWriter,
    drawn: drawnWriter,
    boxes: boxesWriter,
    slider: sliderWriter,
    sink: sinkWriter,
  }[kind];
}

/** A control's whole document, for reading alone. @param {Control} control */
export async function wholeValue(control) {
  if (isPassword(control.el)) return shownValue(control.el);
  const writer = writerOf(control);
  const holder = focusedElement();
  if (writer !== drawnWriter) return writer.read(control);
  if (control.el instanceof HTMLElement) control.el.focus({ preventScroll: true });
  const around = hasFocus(control.el) ? await writer.around(control) : null;
  if (holder instanceof HTMLElement && holder !== control.el) holder.focus({ preventScroll: true });
  return around && around.prefix + around.selected + around.suffix;
}
