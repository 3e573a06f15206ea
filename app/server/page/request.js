// Posts messages to the server that served this page, and describes each kind of failure for the user.

const timeoutSeconds = 10;

export class RequestError extends Error {
  // `status` is the HTTP status, or 0 if no response arrived.
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }

  // False if the server rejected the message itself, so that sending it again would fail again.
  get isRetryable() {
    return this.status !== 400 && this.status !== 413;
  }
}

function describeNetworkError(error) {
  if (error.name === "TimeoutError") return `The server did not answer within ${timeoutSeconds} seconds.`;
  return navigator.onLine ? "The server cannot be reached." : "You are offline.";
}

// Resolves to the server's reply, or rejects with a RequestError. The timeout also covers reading the body.
export async function sendMessage(message, token) {
  const signal = AbortSignal.timeout(1000 * timeoutSeconds);
  let response;
  let reply;
  try {
    response = await fetch("v1/turn", {
      method: "POST",
      headers: {"Content-Type": "application/json", ...(token && {Authorization: `Bearer ${token}`})},
      body: JSON.stringify(message),
      signal,
    });
    reply = await response.json();
  } catch (error) {
    // A body that is not JSON, such as a proxy's error page, is reported by its status below.
    if (!(error instanceof SyntaxError)) throw new RequestError(describeNetworkError(signal.reason ?? error));
  }
  if (response.ok && typeof reply?.text === "string") return reply;
  if (response.status < 500 && typeof reply?.error === "string") throw new RequestError(reply.error, response.status);
  const detail = response.ok ? "its reply is unreadable" : `HTTP ${response.status}`;
  throw new RequestError(`The server is not available right now (${detail}).`, response.status);
}
