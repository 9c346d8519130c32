document.title = "ComfyUI";
