// Draws messages and explanations. Strings only ever become text nodes, so markup in them shows as it is.

const minShownProbability = 0.005;
const maxShownValues = 4;

export const byId = (id) => document.getElementById(id);

function createElement(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

// `from` and `to` are fractions of the track's length.
function createMark(className, from, to) {
  const node = createElement("span", className);
  node.style.left = `${100 * from}%`;
  if (to !== undefined) node.style.width = `${100 * (to - from)}%`;
  return node;
}

function createRow(className, label, marks, figure) {
  const name = createElement("span", "label", ...label);
  return createElement("div", `row ${className}`, name,
    createElement("span", "track", ...marks), createElement("span", "figure", figure));
}

function createFractionRow(className, label, fraction) {
  return createRow(className, label, [createMark("bar", 0, fraction)], `${Math.round(100 * fraction)}%`);
}

function createSlotRows([slot, belief]) {
  const createEntry = (className, text, fraction) =>
    createFractionRow(className, [createElement("b", "", slot), createElement("span", "", text)], fraction);
  const selectLikely = (values) =>
    values.filter(({probability}) => probability >= minShownProbability).slice(0, maxShownValues);
  const formatValue = (value) => (value === "dontcare" ? "any" : value);
  return createElement("div", "slot",
    ...selectLikely(belief.values).map(({value, probability}) => createEntry("", formatValue(value), probability)),
    ...selectLikely(belief.ruled_out).map(({value, probability}) =>
      createEntry("ruled-out", `not ${value}`, probability)),
    ...(belief.unmentioned >= minShownProbability ? [createEntry("unmentioned", "not said", belief.unmentioned)] : []));
}

// All actions share one axis, so that overlapping intervals show where the policy is unsure.
function createActionRows(actions, chosen) {
  const low = Math.min(...actions.map(({mean, deviation}) => mean - deviation));
  const high = Math.max(...actions.map(({mean, deviation}) => mean + deviation));
  const toFraction = (value) => (high > low ? (value - low) / (high - low) : 0.5);
  return actions.map(({action, mean, deviation}) =>
    createRow(action === chosen ? "chosen" : "", [action],
      [createMark("bar", toFraction(mean - deviation), toFraction(mean + deviation)),
        createMark("mean", toFraction(mean))],
      `${mean.toFixed(1)} ± ${deviation.toFixed(1)}`));
}

function fillPanel(id, rows, placeholder) {
  byId(id).replaceChildren(...(rows.length > 0 ? rows : [createElement("div", "empty", placeholder)]));
}

export function showExplanation({heard = [], belief = {}, q = [], action, outlook}) {
  byId("outlook").textContent =
    outlook ? `Outlook for the rest of the dialogue: ${outlook.mean.toFixed(1)} ± ${outlook.deviation.toFixed(1)}` : "";
  fillPanel("heard", heard.map(({act, score}) => createFractionRow("", [createElement("code", "", act)], score)),
    "Nothing yet.");
  fillPanel("belief", Object.entries(belief).map(createSlotRows), "Nothing yet.");
  fillPanel("q", createActionRows(q, action),
    action ? `The policy chose “${action}” by rule, with no Q.` : "Nothing yet.");
}

function scrollToLatestMessage() {
  byId("messages").scrollTop = byId("messages").scrollHeight;
}

// Returns the message's element.
export function showMessage(kind, ...content) {
  const message = createElement("div", kind, ...content);
  byId("messages").append(message);
  scrollToLatestMessage();
  return message;
}

// Marks `userMessage`, an element of the transcript, as the first turn that the server knows of.
export function showNewConversationNote(userMessage) {
  userMessage.before(createElement("div", "note divider",
    "New conversation: the server restarted or the last one expired, so nothing above is remembered."));
}

// Shows `text` above the input field, with a Retry button if `onRetry` is given.
export function showFailure(text, {kind = "error", onRetry}) {
  byId("failure").replaceChildren(createElement("span", kind, text));
  if (onRetry) {
    const button = createElement("button", "quiet", "Retry");
    button.addEventListener("click", onRetry);
    byId("failure").append(button);
  }
  scrollToLatestMessage();
}

export function clearFailure() {
  byId("failure").replaceChildren();
}

function createItemDetails(item) {
  const cells = Object.entries(item)
    .flatMap(([column, value]) => [createElement("dt", "", column), createElement("dd", "", value)]);
  return createElement("details", "", createElement("summary", "", "Catalogue row"), createElement("dl", "", ...cells));
}

export function showReply(reply) {
  if (reply.ignored?.length) showMessage("note", `Not in this domain: ${reply.ignored.join(", ")}`);
  showMessage("bot", reply.text, createElement("code", "", reply.act),
    ...(reply.item ? [createItemDetails(reply.item)] : []));
  if (reply.done) showMessage("note", "The conversation has ended. Say something to start another.");
  showExplanation(reply);
}
