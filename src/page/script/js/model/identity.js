// Which element an id stands for. Frameworks reuse elements, so the same element may come to stand for something else.

import { Refusal } from "../facts/refusal.js";
import { roleOf } from "../facts/role.js";
import { look, lookAfresh } from "../watch/look.js";
import { giveId, knownByElement, knownById } from "../watch/refs.js";
import { walk } from "../watch/walk.js";
import { nameOf } from "./label.js";
import { hasSameSurroundings, surroundingsOf } from "./row.js";

/** @import {Known} from "../watch/refs.js" */

/** @param {Element} el */
function selectorOf(el) {
  const attribute = ["data-testid", "id", "name"].find((name) => el.hasAttribute(name));
  return attribute ? `${attribute}=${el.getAttribute(attribute)}` : "";
}

/** Frameworks reuse elements for other rows and other routes. @param {Known} known @param {Element} el */
function standsForSame(known, el) {
  if (known.retired || !hasSameSurroundings(known.surroundings, el, false)) return false;
  if (known.route.url === look.route.url) return true;
  const name = nameOf(el, known.role);
  if (name && name !== known.name) return false;
  return (
    known.route.heading === look.route.heading ||
    known.role === "link" ||
    !!el.closest("nav,header,aside,footer,[role=navigation],[role=tablist]")
  );
}

/** @param {Element} el @param {string} role @param {string} name @returns {number} the element's id */
export function remember(el, role, name) {
  let known = knownByElement.get(el);
  if (known && !standsForSame(known, el)) known.retired = true;
  if (!known || known.retired) known = giveId(el, { role, name, selector: selectorOf(el) });
  known.role = role;
  known.name = name;
  known.route = look.route;
  known.surroundings = surroundingsOf(el);
  known.lastWalk = walk.number;
  return known.id;
}

/** @param {Element} el */
export function idOf(el) {
  // A walk knows more of an element than its markup says.
  const known = knownByElement.get(el);
  const role = known?.role ?? (roleOf(el) || "generic");
  return remember(el, role, nameOf(el, role) || (known?.name ?? ""));
}

/** @param {number} id */
export function liveElement(id) {
  lookAfresh();
  const known = knownById.get(id);
  const el = known?.el.deref();
  return known && el?.isConnected && standsForSame(known, el) ? el : null;
}

/** @param {number} id */
export function element(id) {
  const el = liveElement(id);
  if (!el) throw new Refusal("stale_ref", "the element keeps being replaced", { transient: true });
  return el;
}
