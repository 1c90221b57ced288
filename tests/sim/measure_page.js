// Appended to a profile's page: writes what the browser made of it into an output element.
const all = (selector) => [...document.querySelectorAll(selector)];
const isDrawn = (element) => element.getBoundingClientRect().width > 0;
const isShaded = (row) => !getComputedStyle(row).backgroundColor.endsWith(", 0)");
const facts = {
    foreign: all("script, img, link, iframe, [src], svg b").length - 1,
    source: document.body.innerText.includes("</td><script>alert(1)</scr" + "ipt><img src=x"),
    name: all("summary").some((title) => title.innerText.includes("hostile<script<int> >")),
    shaded: all(".source").filter((table) => [...table.rows].some(isShaded)).length,
    curves: all(".curve polyline").filter(isDrawn).length,
    slices: all(".timeline .slice rect").filter(isDrawn).length,
    links: all("a").length > 0 && all("a").every((link) => document.querySelector(link.hash)),
    fits: document.documentElement.scrollWidth <= innerWidth,
};
document.body.appendChild(document.createElement("output")).textContent = Object.entries(facts)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
