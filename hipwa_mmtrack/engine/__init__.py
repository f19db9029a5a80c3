"""What mmengine's Runner needs: loops, hooks, checkpoints and launching."""
