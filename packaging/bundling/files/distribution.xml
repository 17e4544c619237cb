<?xml version="1.0" encoding="utf-8"?>
<installer-gui-script minSpecVersion="2">
  <title>chatmem @VERSION@</title>
  <options customize="never" hostArchitectures="@MACHINE@"/>
  <domains enable_localSystem="true"/>
  <volume-check>
    <allowed-os-versions><os-version min="@MACOS@"/></allowed-os-versions>
  </volume-check>
  <choices-outline><line choice="chatmem"/></choices-outline>
  <choice id="chatmem" title="chatmem"><pkg-ref id="chatmem"/></choice>
  <pkg-ref id="chatmem" version="@VERSION@">chatmem.pkg</pkg-ref>
</installer-gui-script>
