import "./theme.css";
import "./ui/controls.css";
import "./shell/app.ts";
