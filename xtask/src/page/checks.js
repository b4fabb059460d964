// Opens each report in a frame of its own, and leaves the verdict on the body.
const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
const loaded = (frame) => new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));

async function open(name, width = 1400) {
  const frame = Object.assign(document.createElement("iframe"), { width, height: 800 });
  document.body.replaceChildren(frame);
  // A frame has no size until it is laid out, and a page that loads before then starts in its narrow form.
  frame.contentDocument.body.getBoundingClientRect();
  frame.src = name;
  await loaded(frame);
  await pause();
  const view = frame.contentWindow;
  view.focus();
  const all = (selector) => [...view.document.querySelectorAll(selector)];
  const shown = (selector) => all(selector).filter((element) => element.checkVisibility());
  return {
    frame, view, all, shown,
    one: (selector) => all(selector)[0],
    card: (id) => view.document.getElementById(id),
    focusedCard: () => view.document.activeElement.closest(".card"),
    alarms: () => all("#alarms > li").map((alarm) => alarm.innerText),
    press: (key) => view.document.activeElement.dispatchEvent(new view.KeyboardEvent("keydown", { key, bubbles: true })),
    // Gives the number of cards that are left.
    filter(text) {
      Object.assign(all("#filter")[0], { value: text }).dispatchEvent(new view.Event("input"));
      return shown(".card").length;
    },
  };
}

const box = (element) => element.getBoundingClientRect();
const WEB = "Deployment/shop/web@dev";
const NGINX = "ConfigMap/shop/nginx@dev";

// Each gives a list of what must hold.
const checks = {
  async "markup in a manifest stays text"() {
    const { view, all, one } = await open("large.html");
    return [!view.ran, !all("img").length, one("main").textContent.includes("</code><" + "script>")];
  },
  async "the tree leads to each card, with its effect"() {
    const { all, card } = await open("small.html");
    const effects = all(".card > summary b").map((effect) => effect.innerText);
    return [effects.length === 4, effects.includes("update"), all("nav a").every((link) => card(link.hash.slice(1)))];
  },
  async "the sides stand side by side, with changed words marked"() {
    const { shown } = await open("small.html");
    const [old, now] = shown("div:has(> .old + .new) code").map(box);
    const has = (tag, text) => shown(tag).some((word) => word.innerText === text);
    return [old.top === now.top, old.right <= now.left, has("del", "256Mi"), has("ins", "512Mi")];
  },
  async "the theme changes"() {
    const { view, one } = await open("small.html");
    const background = () => view.getComputedStyle(one("body")).backgroundColor;
    const before = background();
    one("#theme").click();
    return [background() !== before];
  },
  async "a failure is listed, and never looks like additions"() {
    const { alarms, all } = await open("dangling.html");
    const has = (...words) => alarms().some((alarm) => words.every((word) => alarm.includes(word)));
    return [has("HelmRelease flux-system/store", "nope"), has("edge", "more.yaml"), !all(".card .create").length];
  },
  async "a failure has its whole message"() {
    const { alarms } = await open("broken.html");
    return [alarms().some((alarm) => /schema[^]*got string, want integer/.test(alarm))];
  },
  async "a cause comes before all that it stops, which is one line"() {
    const { alarms, all } = await open("broken.html");
    const position = (words) => alarms().findIndex((alarm) => alarm.includes(words));
    return [alarms().length <= 6, all("#alarms > .failure").length === 2, position("absent.yaml") < 2, position("42 more") >= 2];
  },
  async "a label on everything is one card, and cards can be excluded and folded"() {
    const { all, one, filter } = await open("large.html");
    const cards = all(".card").length;
    const isOneCard = filter("cost-centre") === 1 && /\d\d objects/.test(one(".card:not([hidden]) summary").innerText);
    const excludes = filter("-cost-centre") === cards - 1;
    filter("");
    const counts = [all(".card[open]").length];
    for (const _ of [1, 2]) {
      one("#fold").click();
      counts.push(all(".card[open]").length);
    }
    return [isOneCard, excludes, counts.join() === `2,0,${cards}`];
  },
  async "Escape empties the filter, and shows every card"() {
    const { view, all, shown, one, press, filter } = await open("large.html");
    press("/");
    const hasFocus = view.document.activeElement.id === "filter";
    filter("nginx");
    press("Escape");
    return [hasFocus, one("#filter").value === "", shown(".card").length === all(".card").length];
  },
  async "after Back, the cards are those that the filter's text asks for"() {
    const { frame, view, shown, one, filter } = await open("large.html");
    filter("nginx");
    await pause();
    view.location.assign("small.html");
    await loaded(frame);
    view.history.back();
    await loaded(frame);
    await pause();
    const cameBack = [shown(".card").length === filter(one("#filter").value), view.location.href.endsWith("large.html")];
    // Other browsers put the text back with no event.
    one("#filter").value = "sidecar";
    view.dispatchEvent(new view.Event("pageshow"));
    return [...cameBack, shown(".card").length === 1];
  },
  async "a hazard links to its card, which is marked, and data loss stands out"() {
    const { view, one, card, filter } = await open("large.html");
    filter("no such text");
    one("#alarms .loss a").click();
    await pause();
    const background = (selector) => view.getComputedStyle(one(selector)).backgroundColor;
    return [
      one(":target").id === "PersistentVolumeClaim/shop/orders@dev",
      one(":target").checkVisibility(),
      one(":target mark").innerText === "pruned",
      card(WEB).querySelector("mark").innerText === "major-version",
      background("#alarms > .loss") !== background("#alarms > .hazard"),
    ];
  },
  async "on a phone the hazards come first, and YAML has the whole width"() {
    const { view, one, shown } = await open("large.html", 390);
    return [
      box(one("#alarms")).top < box(one("nav")).top,
      box(one("#alarms")).top < 400,
      box(one("nav")).height < 60,
      shown(".lines code").every((line) => box(line).width > 330),
      view.document.documentElement.scrollWidth <= 390,
    ];
  },
  async "an anchor holds when the page is made again, and its target is highlighted"() {
    const ids = (await open("large.html")).all(".card").map((card) => card.id);
    const { view, all, card } = await open(`large-again.html#${NGINX}`);
    return [
      all(".card").length === ids.length + 1,
      ids.every(card),
      card(NGINX).open && box(card(NGINX)).top < 200,
      view.getComputedStyle(card(NGINX)).boxShadow !== view.getComputedStyle(card(WEB)).boxShadow,
    ];
  },
  async "a field has its path, and its context unfolds"() {
    const { card } = await open("large.html");
    const paths = [...card(WEB).querySelectorAll("h3")].map((path) => path.textContent);
    const before = card(WEB).innerText;
    card(WEB).querySelector(".whole summary").click();
    return [
      paths.includes("spec.template.spec.containers.sidecar.resources.limits.memory"),
      !before.includes("--unchanged-flag"),
      card(WEB).innerText.includes("--unchanged-flag"),
    ];
  },
  async "each card names its clusters"() {
    const { all } = await open("large.html");
    return all(".card > summary").map((summary) => summary.innerText.includes("dev, prod-eu, prod-us"));
  },
  async "j and k go on from a link, and from a scroll"() {
    const { view, all, one, press, focusedCard } = await open("large.html");
    one("#fold").click();
    one("#fold").click();
    const cards = all(".card");
    const positions = [];
    const step = (key) => press(key) && positions.push(cards.indexOf(focusedCard()));
    ["j", "j", "j", "k"].forEach(step);
    all("nav a")[20].click();
    await pause();
    step("j");
    view.scrollBy(0, box(cards[35]).top - 20);
    step("j");
    step("k");
    return [positions.join() === "0,1,2,1,21,36,35"];
  },
  async "a trailing space marks one line, and the others unfold"() {
    const { card } = await open(`large.html#${NGINX}`);
    const count = (selector) => card(NGINX).querySelectorAll(selector).length;
    const before = card(NGINX).innerText;
    card(NGINX).querySelector(".gap summary").click();
    return [
      count(":scope > .lines .old") === 1,
      count(".whole .old") === 1,
      card(NGINX).querySelector("ins").textContent === " ",
      !before.includes("line 2;") && card(NGINX).innerText.includes("line 2;"),
    ];
  },
  async "a removed object names only its own causes"() {
    const { card } = await open("removal.html");
    const causes = card("ConfigMap/shop/cache@prod-eu").querySelector(".causes").textContent;
    return [causes.includes("store/cache/settings.yaml"), !causes.includes("queue")];
  },
  async "the filter finds the starts of words in what changes, and counts"() {
    const { all, shown, one, filter } = await open("large.html");
    return [
      filter("deployment sidecar") === 1 && shown("nav a").length === 1 && shown("section").length === 1,
      one("#count").value === `1 of ${all(".card").length}`,
      filter("owner team-1") === 10,
      filter('owner "team-1"') === 0,
      filter("idecar") === 0,
      filter("unchanged-flag") === 0 && shown("#nothing").length === 1,
    ];
  },
  async "the page names its base, and the clusters that come and go"() {
    const { all, one } = await open("removal.html");
    const rows = all("#clusters tr").map((row) => row.innerText.replace(/\s+/g, " "));
    const has = (start) => rows.some((row) => row.startsWith(start));
    return [one("h1").innerText.includes("against the folder before"), has("edge new cluster"), has("dev removed cluster")];
  },
};

addEventListener("load", async () => {
  const failed = [];
  for (const [name, check] of Object.entries(checks)) {
    const results = await check().catch((error) => `${error}`);
    const holds = Array.isArray(results) && results.length > 0 && results.every(Boolean);
    if (!holds) failed.push(`${name}: ${results}`.replaceAll('"', "'"));
  }
  document.body.dataset.verdict = failed.join("\n") || "passed";
});
