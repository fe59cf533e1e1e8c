<?xml version="1.0" encoding="UTF-8"?>
<!-- Every element and attribute of version 1, which all later releases must read. Do not change it.
     The darkroom traces pass it as runs of the benchmark Darkroom_edit, unless they have slowed. -->
<budgets version="1">
  <budget name="saving" function="^save_photo$" of="total" max="400" metric="samples"/>
  <budget name="loading" function="^load_photo$" max="2.5s" process="darkroom" thread="loader"/>
  <budget function="^blur_" of="self" max-share="60%" benchmark="Darkroom_edit"/>
  <budget function="^denoise$" max-share="12.5%" allow-missing="true"/>
  <budget name="growth" function="." of="self" max-growth="5%" min-delta="2ms" allow-missing="false"/>
  <budget name="growth in samples" function="^sharpen$" max-growth="100"/>
  <quality max-loss="1%" min-samples="500"/>
  <quality name="nothing lost" max-loss="0" benchmark="^Darkroom"/>
</budgets>
