import QtQuick
import QtQuick.Templates as T

// A long list, of which only the rows in sight exist. Its parent must not be a layout.
ListView {
  id: root

  readonly property alias dragged: mark.pressed

  clip: true
  boundsBehavior: Flickable.StopAtBounds
  keyNavigationEnabled: false

  T.ScrollBar.vertical: ScrollMark {
    id: mark

    view: root
  }
}
