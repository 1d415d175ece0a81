// The Memory tab of Hermes' dashboard: a frame that shows the console's own pages.
// The dashboard signs a request in by a header, which no link or form can send. So console.js, inside the frame,
// fetches each page through the `consoleHost` that it gets here. The page's address is kept after the "#".
(() => {
  "use strict";
  const sdk = window.__HERMES_PLUGIN_SDK__;
  const { useEffect, useRef } = sdk.hooks;
  const frameAddress = new URL("frame.html", document.currentScript.src).href;

  function fetchSignedIn(path, options) {
    if (sdk.authedFetch) return sdk.authedFetch(path, options);
    const headers = { ...options.headers, "X-Hermes-Session-Token": window.__HERMES_SESSION_TOKEN__ ?? "" };
    return fetch((window.__HERMES_BASE_PATH__ ?? "") + path, { ...options, headers });
  }

  function hostFor(language) {
    return {
      window,
      language,
      address: () => (/^#\/(?![/\\])/.test(location.hash) ? location.hash.slice(1) : "/"),
      link: (address) => `${location.pathname}${location.search}#${address}`,
      fetch(address, options) {
        // Parsed on its own, so that no "../" in it can lead to another of the dashboard's routes.
        const url = new URL(address, location.origin);
        const profile = new URLSearchParams(location.search).get("profile");
        if (profile) url.searchParams.set("profile", profile);
        const headers = { ...options.headers, "Accept-Language": language };
        return fetchSignedIn(`/api/plugins/memory-os${url.pathname}${url.search}`, { ...options, headers });
      },
    };
  }

  function hasLightText(element) {
    const canvas = document.createElement("canvas").getContext("2d"); // which reads a colour in any notation
    canvas.fillStyle = getComputedStyle(element).color;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
    return red + green + blue > 3 * 128;
  }

  function MemoryTab() {
    const language = sdk.useI18n?.().locale ?? "en";
    const place = useRef(null);
    useEffect(() => {
      const frame = document.createElement("iframe");
      frame.consoleHost = hostFor(language);
      frame.title = language.startsWith("zh") ? "记忆" : "Memory";
      frame.src = frameAddress;
      frame.style.cssText = "display: block; width: 100%; border: 0; border-radius: 12px; min-height: 420px";
      place.current.append(frame);
      const fit = () => {
        frame.style.height = `calc(100dvh - ${Math.max(frame.getBoundingClientRect().top, 0)}px - 16px)`;
        frame.contentDocument?.documentElement?.setAttribute("data-scheme", hasLightText(frame) ? "dark" : "light");
      };
      fit();
      frame.addEventListener("load", fit);
      const themes = new MutationObserver(fit);
      themes.observe(document.documentElement, { attributes: true });
      window.addEventListener("resize", fit);
      return () => {
        themes.disconnect();
        window.removeEventListener("resize", fit);
        frame.remove();
      };
    }, [language]);
    return sdk.React.createElement("div", { ref: place });
  }

  window.__HERMES_PLUGINS__.register("memory-os", MemoryTab);
})();
