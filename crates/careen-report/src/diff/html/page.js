const byId = (id) => document.getElementById(id);
const filter = byId("filter");
const cards = [...document.querySelectorAll(".card")];
const links = [...document.querySelectorAll("nav a")];
const shownCards = () => cards.filter((card) => !card.hidden);

// The filter looks at names, paths and changed lines, and not at the lines around them.
const SEARCHED = ":scope > summary, :scope > h3, :scope > p, :scope > .lines :is(.old, .new), :scope > .more li";
let texts;
const textOf = (card) => [card.dataset.also, ...[...card.querySelectorAll(SEARCHED)].map((part) => part.textContent)].join("\n");

// `web` finds the start of a word, `"web"` a whole name, and `-web` excludes.
function termsOf(query) {
  return [...query.matchAll(/(-?)(?:"([^"]+)"?|([^\s"]+))/g)]
    .filter(([whole]) => whole !== "-")
    .map(([, minus, quoted, word]) => {
      const literal = (quoted ?? word).replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
      const start = /^\w/.test(literal) ? "(?<![a-z0-9])" : "";
      const pattern = quoted ? `(?<![\\w-])${literal}(?![\\w-])` : start + literal;
      return { excludes: minus !== "", pattern: new RegExp(pattern, "i") };
    });
}

function applyFilter() {
  const terms = termsOf(filter.value);
  if (terms.length) texts ??= cards.map(textOf);
  cards.forEach((card, index) => {
    card.hidden = links[index].parentElement.hidden = terms.some((term) => term.pattern.test(texts[index]) === term.excludes);
  });
  for (const group of document.querySelectorAll("main section, #contents > ul > li")) {
    group.hidden = !group.querySelector(".card:not([hidden]), :scope > ul > li:not([hidden])");
  }
  const count = shownCards().length;
  byId("count").value = terms.length ? `${count} of ${cards.length}` : "";
  byId("nothing").hidden = !terms.length || count > 0;
  labelFold();
}

function clearFilter() {
  filter.value = "";
  applyFilter();
}

const isAnyOpen = () => shownCards().some((card) => card.open);

function labelFold() {
  byId("fold").textContent = isAnyOpen() ? "Fold all" : "Unfold all";
}

function foldAll() {
  const open = !isAnyOpen();
  for (const card of shownCards()) card.open = open;
  labelFold();
}

function goTo(card) {
  card.querySelector("summary").focus({ preventScroll: true });
  card.scrollIntoView();
}

// A link leads to its card, even if that is folded or filtered out.
function reveal(hash) {
  const card = byId(hash.slice(1));
  if (!cards.includes(card)) return;
  if (card.hidden) clearFilter();
  card.open = true;
  goTo(card);
}

// Moves on from the card that has the focus, or from the top of the window if the reader has scrolled away from that.
function move(step) {
  const shown = shownCards();
  const top = Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
  const endsBelowTop = (card) => card.getBoundingClientRect().bottom > top;
  const focused = document.activeElement.closest(".card");
  if (focused && endsBelowTop(focused) && focused.getBoundingClientRect().top < innerHeight) {
    goTo(shown[shown.indexOf(focused) + step] ?? focused);
    return;
  }
  const first = shown.findIndex(endsBelowTop);
  const startsAbove = first >= 0 && shown[first].getBoundingClientRect().top < top;
  const offset = step > 0 ? Number(startsAbove) : Number(startsAbove) - 1;
  const next = first < 0 ? shown.at(-1) : shown[first + offset] ?? shown[first];
  if (next) goTo(next);
}

filter.addEventListener("input", applyFilter);
byId("fold").addEventListener("click", foldAll);
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});
addEventListener("hashchange", () => reveal(location.hash));
// A link to the present anchor changes nothing that the browser would tell of.
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.hash === location.hash) reveal(link.hash);
});
// Back may or may not bring the filter's text with it.
addEventListener("pageshow", applyFilter);
// Many cards toggle at once, and the label is set once for them all.
let labelling;
addEventListener("toggle", () => {
  clearTimeout(labelling);
  labelling = setTimeout(labelFold);
}, true);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") {
    clearFilter();
    filter.blur();
  } else if (event.target === filter) {
    if (event.key === "Enter") filter.blur();
  } else if (event.key === "/") {
    event.preventDefault();
    filter.focus();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  } else if (event.key === "f") {
    foldAll();
  }
});

// On a narrow screen the tree stands above the cards, and would push them out of sight.
const narrow = matchMedia("(max-width: 50rem)");
const fitContents = () => (byId("contents").open = !narrow.matches);
narrow.addEventListener("change", fitContents);
fitContents();
document.querySelector("nav").hidden = byId("fold").hidden = filter.hidden = cards.length === 0;
reveal(location.hash);
