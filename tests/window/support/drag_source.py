"""A small window from which one file can be dragged, as from a file manager. It quits after the drag."""

import sys
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

path = Path(sys.argv[1])
handle = Gtk.Button(label=path.name)
handle.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
handle.drag_source_add_uri_targets()
handle.connect("drag-data-get", lambda _handle, _context, data, *_: data.set_uris([path.as_uri()]))
handle.connect("drag-end", Gtk.main_quit)

window = Gtk.Window(title="Drag source", default_width=200, default_height=120)
window.add(handle)
window.move(0, 0)
window.show_all()
Gtk.main()
