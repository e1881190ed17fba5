import QtQuick

// One topic: what is known of it, or its form.
FocusScope {
  id: root

  implicitHeight: view.implicitHeight

  Loader {
    id: view

    anchors.fill: parent
    focus: true
    source: Desk.form ? "TopicForm.qml" : "Findings.qml"
    onLoaded: (view.item as Item).forceActiveFocus()
  }
}
