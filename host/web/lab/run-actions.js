/** What can be done with a run, as far as the user's token allows. */

import { button, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { followsOnlySome } from "../views/timeline.js";
import { post, remove } from "./api.js";
import { action, go } from "./parts.js";

/** @import {View} from "../views/types.js" */
/** @import {Run, Session} from "./types.js" */

/** Whether the user may name, cancel and delete it. @param {Session} session @param {Run} run */
export const mayChange = ({ role, user }, run) => role === "admin" || (role !== "reader" && user === run.user);

/** @param {number} id @param {HTMLElement} place */
function askToDelete(id, place) {
  const confirm = action("Delete for good", place, () => remove(`/runs/${id}`).then(() => go("/runs")), "danger");
  const keep = button("Keep", () => fill(place));
  fill(place, notice("warning", h("span", { class: "toolbar" }, `Delete run ${id}, with its results?`, confirm, keep)));
  keep.focus();
}

/** @param {Run} run @param {HTMLElement} place */
function askForName({ id, name }, place) {
  const input = h("input", {
    type: "text",
    class: "grow",
    value: name,
    maxlength: 200,
    "aria-label": "The run's name",
  });
  const save = action("Save", place, () => post(`/runs/${id}/name`, { name: input.value }).then(() => go()), "primary");
  input.addEventListener("keydown", ({ key }) => key === "Enter" && save.click());
  fill(
    place,
    h(
      "span",
      { class: "toolbar" },
      input,
      save,
      button("Keep", () => fill(place)),
    ),
  );
  input.select();
}

/** @param {Session} session @param {Run} run It has ended. @param {View | null} view @param {HTMLElement} place For questions and refusals. */
export function actions(session, run, view, place) {
  const { id, request, result, state } = run;
  const { count = 0, longest_after: skip } = view?.profile.region ?? {};
  /** @param {string} label @param {object} changes To its options. */
  const again = (label, changes) =>
    session.role !== "reader" &&
    !(session.role === "user" && request?.bitfile) &&
    action(label, place, async () => {
      const run = await post("/runs", { ...request, name: undefined, options: { ...request?.options, ...changes } });
      go(`/runs/${run.id}`);
    });
  return h(
    "span",
    { class: "actions" },
    again("Run again", {}),
    count > 1 && skip !== undefined && again("Run the longest alone", { skip, times: 1 }),
    !!view?.profile.timeline && followsOnlySome(view) && again("Follow every function", { follow: ["*"] }),
    result && h("a", { class: "button", href: `/runs?compare=${id}` }, "Compare…"),
    state === "done" && h("a", { class: "button", href: `/runs/${id}/trend` }, "Trend"),
    mayChange(session, run) && button("Name…", () => askForName(run, place)),
    mayChange(session, run) && button("Delete", () => askToDelete(id, place), "danger"),
  );
}
