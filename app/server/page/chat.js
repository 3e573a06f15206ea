// Runs the conversation: queues what the user types, sends it in order, and recovers from failed requests.
import {sendMessage, RequestError} from "./request.js";
import {
  byId, clearFailure, showExplanation, showFailure, showMessage, showNewConversationNote, showReply,
} from "./view.js";

const actSyntax = /^[a-z]+\(.*\)$/;
let token = "";  // Only ever in memory.
let conversation = createConversation();

// Each conversation has a new id, so it has no earlier constraints even if the server never receives its `start`.
function createConversation() {
  return {
    id: `page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`,
    queue: [],  // Unanswered turns. The first is in flight. One without `text` requests the greeting.
    lastReply: null,
  };
}

function setTokenFormVisible(visible) {
  byId("unlock").hidden = !visible;
  byId("compose").hidden = visible;
  byId(visible ? "token" : "message").focus();
}

function buildMessage(id, {text}) {
  if (text === undefined) return {id, explain: true, start: true};
  return {id, explain: true, ...(actSyntax.test(text) ? {acts: [{act: text}]} : {text})};
}

// Moves the text of the unanswered turns back to the input field, and shows the cause.
function handleFailure(error) {
  const texts = conversation.queue.splice(0).map(({text}) => text);
  byId("message").value = [...texts, byId("message").value].filter(Boolean).join(" ");
  if (error.status === 401) {
    showFailure(token ? "That token is wrong." : "This server needs its token.", {kind: token ? "error" : "note"});
    setTokenFormVisible(true);
  } else {
    showFailure(error.message, {onRetry: error.isRetryable && retry});
  }
}

// Stops at the first failure, or once `current` has been replaced by a new conversation.
async function sendQueuedTurns(current) {
  while (current.queue.length > 0) {
    const [turn] = current.queue;
    const userMessage = turn.text && showMessage("user", turn.text);
    byId("waiting").hidden = false;
    const result = await sendMessage(buildMessage(current.id, turn), token).catch((error) => error);
    if (current !== conversation) return;
    byId("waiting").hidden = true;
    if (result instanceof RequestError) {
      userMessage?.remove();
      handleFailure(result);
      return;
    }
    if (result.new_conversation && current.lastReply && !current.lastReply.done) showNewConversationNote(userMessage);
    current.lastReply = result;
    current.queue.shift();
    showReply(result);
  }
}

function enqueueTurn(turn) {
  clearFailure();
  if (conversation.queue.push(turn) === 1) sendQueuedTurns(conversation);
}

function takeInput(id) {
  const text = byId(id).value.trim();
  byId(id).value = "";
  return text;
}

function submitMessage() {
  const text = takeInput("message");
  if (text) enqueueTurn({text});
}

function retry() {
  clearFailure();
  setTokenFormVisible(false);
  if (!conversation.lastReply) enqueueTurn({});
  submitMessage();
}

function startConversation() {
  // If this request fails, the server ends the old conversation at its idle timeout.
  if (conversation.lastReply) sendMessage({id: conversation.id, end: true}, token).catch(() => {});
  conversation = createConversation();
  byId("messages").replaceChildren();
  showExplanation({});
  setTokenFormVisible(false);
  enqueueTurn({});
}

byId("compose").addEventListener("submit", (event) => {
  event.preventDefault();
  submitMessage();
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  token = takeInput("token");
  retry();
});
byId("restart").addEventListener("click", startConversation);
startConversation();
