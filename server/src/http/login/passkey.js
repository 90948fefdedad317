// Shows the passkey's button where the browser can use one, and posts the authenticator's answer.
const form = document.querySelector("#passkey");
const problem = form.querySelector(".problem");
const button = form.querySelector("button");
const isAddress = /^[\d.]+$|^\[/.test(location.hostname);
form.hidden = isAddress || !window.PublicKeyCredential?.parseRequestOptionsFromJSON;

async function signIn() {
  const response = await fetch(`${form.action}/challenge`, { method: "POST" });
  const { token, options } = await response.json();
  const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(JSON.parse(options));
  form.elements.answer.value = JSON.stringify(await navigator.credentials.get({ publicKey }));
  form.elements.token.value = token;
  form.submit();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  problem.hidden = true;
  button.disabled = true;
  signIn().catch(() => {
    problem.hidden = false;
    button.disabled = false;
  });
});
// Going back can show the page as it was left.
addEventListener("pageshow", () => (button.disabled = false));
