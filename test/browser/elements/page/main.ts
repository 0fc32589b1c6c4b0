import "stackstep/elements";
