#!/bin/sh
# Puts kernelviz in this user's menu, and lets it open workspaces and tables. Run it again if the
# folder moves.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/mime/packages" "$share/icons/hicolor/scalable/apps"
cp "$here/_internal/kernelviz/_resources/icons/app.svg" "$share/icons/hicolor/scalable/apps/kernelviz.svg"

cat >"$share/applications/kernelviz.desktop" <<END
[Desktop Entry]
Type=Application
Name=kernelviz
Comment=Learn and explore kernels on your own table
Exec="$here/kernelviz" %f
Icon=kernelviz
Categories=Science;Math;
MimeType=application/x-kernelviz;text/csv;text/tab-separated-values;
END

cat >"$share/mime/packages/kernelviz.xml" <<END
<?xml version="1.0"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernelviz">
    <comment>kernelviz workspace</comment>
    <sub-class-of type="application/zip"/>
    <icon name="kernelviz"/>
    <glob pattern="*.kviz"/>
  </mime-type>
</mime-info>
END

if command -v update-mime-database >/dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$share/applications"; fi
echo "kernelviz is in the menu, and opens .kviz files."
