"""Another program on the clipboard: offers its argument until it is stopped or, with none, prints what is there."""

import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)
if len(sys.argv) > 1:
    clipboard.set_text(sys.argv[1], -1)
    clipboard.wait_for_text()
    print("offered", flush=True)
    Gtk.main()
else:
    sys.stdout.write(clipboard.wait_for_text() or "")
