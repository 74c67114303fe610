"use strict";

// The radio buttons switch the text through CSS alone; this adds what CSS cannot reach.
function applyLanguage() {
  const language = document.querySelector("[name=language]:checked").value;
  document.documentElement.lang = language;
  for (const field of document.querySelectorAll("[data-en]")) {
    const attribute = field.matches("input") ? "placeholder" : "aria-label";
    field.setAttribute(attribute, language === "en" ? field.dataset.en : field.dataset.zh);
  }
}

document.getElementById(/^zh\b/i.test(navigator.language) ? "in-zh" : "in-en").checked = true;
document.querySelector(".languages").addEventListener("change", applyLanguage);
applyLanguage();
