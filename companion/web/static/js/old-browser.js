// A plain script in old syntax, so that the browsers it is for can run it.

(function (notice) {
  const hasFeatures = window.CSS && CSS.supports("(container-type: size) and (height: 1dvh) and selector(:has(a))");
  notice.hidden = Boolean(hasFeatures);
  notice.querySelector("button").onclick = function () {
    notice.hidden = true;
  };
})(document.getElementById("old-browser"));
