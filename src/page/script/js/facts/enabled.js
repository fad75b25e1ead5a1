// Whether a control can be used.

import { usesShadowRoots } from "../watch/mutations.js";
import { classOf, closest, isShadowedForm, styleOf } from "./dom.js";
import { DISABLED_CLASS } from "./vocabulary.js";

const DECLARED_DISABLED = "[aria-disabled=true],:disabled:not(fieldset)";
/** A class on a wrapper this many levels up still speaks of the one control in it. */
const MAX_WRAPPERS = 2;

/** @param {Element} el */
const isNamedDisabled = (el) => DISABLED_CLASS.test(classOf(el));

/** The element, or a wrapper around it alone, whose class says that it is disabled. @param {Element} el */
function namedDisabledAround(el) {
  for (let at = el, up = 0; !isNamedDisabled(at); up++) {
    const wrapper = at.parentElement;
    if (up === MAX_WRAPPERS || !wrapper || isShadowedForm(wrapper)) return null;
    // Counting the children would take quadratic time in a long list.
    if (wrapper.firstElementChild !== wrapper.lastElementChild) return null;
    at = wrapper;
    if (at.matches("td,th,body")) return null;
  }
  return closest(el, isNamedDisabled);
}

/**
 * `disabled` is declared, or said by a class and the cursor together, and nothing is sent to it. `looks disabled` has
 * the class and does not invite a press: it is shown as disabled, and pressed only when a caller asks for that.
 * @param {Element} el @returns {"enabled" | "looks disabled" | "disabled"}
 */
function enablementOf(el) {
  const declared = usesShadowRoots()
    ? closest(el, (at) => at.matches(DECLARED_DISABLED))
    : el.closest(DECLARED_DISABLED);
  if (declared) return "disabled";
  const forbids = (/** @type {Element} */ at) => styleOf(at).cursor === "not-allowed";
  if (forbids(el) && closest(el, (at) => isNamedDisabled(at) && forbids(at))) return "disabled";
  const named = namedDisabledAround(el);
  if (!named) return "enabled";
  const invitesPress = (/** @type {Element} */ part) =>
    styleOf(part).cursor === "pointer" && styleOf(part).pointerEvents !== "none";
  return [named, named.firstElementChild ?? named].every(invitesPress) ? "enabled" : "looks disabled";
}

/** @param {Element} el */
export const isDisabled = (el) => enablementOf(el) === "disabled";
/** @param {Element} el */
export const looksDisabled = (el) => enablementOf(el) !== "enabled";
