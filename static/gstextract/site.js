// Conveniences only: every page works without this.

const alerts = document.getElementById("alerts");

function say(text) {
  if (alerts.textContent === text) return;
  alerts.replaceChildren(Object.assign(document.createElement("p"), { className: "notice error", textContent: text }));
}

// htmx drops error replies. Ours say where they go; a proxy's do not, and are never shown as they are.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status < 400) alerts.replaceChildren();
  else if (detail.xhr.getResponseHeader("HX-Retarget")) detail.shouldSwap = true;
  else say("The server is not answering. Runs carry on, and this page keeps trying.");
});
document.addEventListener("htmx:sendError", () => say("The connection was lost. Runs carry on, and this page keeps trying."));

for (const input of document.querySelectorAll("[data-max-bytes]")) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > input.dataset.maxBytes;
    input.setCustomValidity(tooLarge ? "A file may be up to 20 MB. Save only the register's sheet, or split it." : "");
    input.reportValidity();
  });
}

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}
