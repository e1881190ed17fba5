import QtQuick
import qs.Ui as Ui

// A button with words. Its text must be ours: the kit's label reads markup.
Ui.Button {
  id: root

  property bool primary: false
  property bool alarming: false

  focusable: true
  bordered: true
  foreground: root.alarming ? Look.urgent : root.primary ? Look.accent : Look.text
  background: root.primary ? Qt.alpha(root.foreground, 0.1) : "transparent"
  fontSize: Look.small
  iconSize: Look.body
  verticalPadding: Look.space(5)
  opacity: root.enabled ? 1 : 0.4

  FocusRing { border.color: root.foreground }
}
