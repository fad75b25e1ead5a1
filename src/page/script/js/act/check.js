// Finds the checkbox or radio that `check` is to click, and reads its state.

import { queryAll } from "../facts/dom.js";
import { TOGGLES, isToggleInput } from "../facts/kinds.js";
import { Refusal } from "../facts/refusal.js";
import { roleOf } from "../facts/role.js";
import { quoteBriefly } from "../facts/strings.js";
import { checkedState } from "../model/chosen.js";
import { describe, wrongKind } from "../model/describe.js";
import { element, idOf } from "../model/identity.js";
import { nameOf } from "../model/label.js";
import { popupOpenedAround } from "../model/popup.js";
import { toggleFor } from "../model/toggle.js";
import { leaveFieldFor } from "../write/watching.js";
import { writtenElement } from "./ladder.js";

/** Finds the checkbox or radio meant: with `value`, the one of the target's group that has it. @param {{id: number, value?: string | null}} request */
export async function findToggle({ id, value = null }) {
  const target = element(id);
  let el = toggleFor(target);
  if (value !== null) {
    const named = el instanceof HTMLInputElement && el.name ? el : null;
    const group = named
      ? queryAll("input").filter(
          (other) => isToggleInput(other) && other.name === named.name && other.form === named.form,
        )
      : [...(el?.closest("[role=radiogroup]") ?? target).querySelectorAll(TOGGLES), ...(el ? [el] : [])];
    el =
      group.find((other) => other.getAttribute("value") === value) ??
      group.find((other) => nameOf(other, roleOf(other)) === value) ??
      null;
    if (!el)
      throw new Refusal("target_not_found", `no choice in that group has the value or label ${quoteBriefly(value)}`, {
        transient: true,
      });
  }
  if (!el) throw wrongKind(target, "a checkbox, radio or switch", "Use click.");
  if (!popupOpenedAround(el, null)) await leaveFieldFor(el);
  return { id: idOf(el), state: checkedState(el), isRadio: roleOf(el).endsWith("radio"), description: describe(el) };
}

/** @param {{id: number}} request */
export function toggleState({ id }) {
  const el = writtenElement(id);
  return el ? checkedState(el) : null;
}
