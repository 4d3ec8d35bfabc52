// The viewer's page.
const notice = document.getElementById("notice");
if (notice && !navigator.gpu) {
  notice.textContent = "Knoll draws with WebGPU, which this browser does not offer.";
  notice.hidden = false;
}
