// The radio buttons switch the text through CSS alone; this adds what CSS cannot reach.
function applyLanguage() {
  const language = document.querySelector("[name=language]:checked").value;
  document.documentElement.lang = language;
  for (const field of document.querySelectorAll("[data-en]")) {
    const name = language === "en" ? field.dataset.en : field.dataset.zh;
    field.setAttribute("aria-label", name);
    if (field.type === "search") field.placeholder = name;
  }
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // the browser lets this page store nothing
  }
}

{
  const KEY = "amscluster.language";
  const wished = withStorage((storage) => storage.getItem(KEY)) ?? navigator.language;
  document.getElementById(/^zh\b/i.test(wished) ? "in-zh" : "in-en").checked = true;
  document.querySelector(".languages").addEventListener("change", ({ target }) => {
    withStorage((storage) => storage.setItem(KEY, target.value));
    applyLanguage();
  });
  applyLanguage();
}
