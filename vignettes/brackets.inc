<script>
// Pandoc lets every bracket stretch, and with some maths fonts they become three lines tall.
document.querySelectorAll("mo").forEach((sign) => sign.setAttribute("stretchy", "false"));
</script>
