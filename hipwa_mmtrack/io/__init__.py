"""Video, image folders and box files. Nothing here imports torch."""
