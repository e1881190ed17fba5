pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import "../kit"

// One attachment: its thumbnail, a glimpse of what will be sent, and its other forms.
Rectangle {
  id: root

  required property var attachment
  readonly property var forms: root.attachment.forms ?? []
  readonly property bool pictured: !!root.attachment.thumbnail
  readonly property bool choosable: root.forms.length > 1 || !!root.attachment.reading

  signal intended(string method, var params)

  implicitHeight: layout.implicitHeight + 2 * Look.space(8)
  color: Look.fill
  radius: Look.radius

  RowLayout {
    id: layout

    anchors.fill: parent
    anchors.margins: Look.space(8)
    spacing: Look.inset

    Rectangle {
      Layout.preferredWidth: Look.space(root.choosable ? 96 : 54)
      Layout.preferredHeight: Look.space(root.choosable ? 64 : 36)
      color: Look.mix(0.1)

      // A picture that will not be sent recedes.
      Image {
        anchors.fill: parent
        anchors.margins: 1
        source: root.attachment.thumbnail ?? ""
        fillMode: Image.PreserveAspectFit
        mipmap: true
        cache: false
        opacity: ["screenshot", "both"].includes(root.attachment.form) ? 1 : 0.35
      }

      Label {
        anchors.centerIn: parent
        visible: !root.pictured
        text: Icons.template
        color: Look.dim
        font.pixelSize: Look.title
      }
    }

    ColumnLayout {
      spacing: Look.space(3)

      Label {
        Layout.fillWidth: true
        text: root.attachment.name ?? ""
        font.pixelSize: Look.small
        font.bold: true
      }

      Caption {
        Layout.fillWidth: true
        text: root.attachment.preview ?? ""
      }

      Row {
        Layout.topMargin: Look.space(3)
        visible: root.choosable
        spacing: Look.space(6)

        Repeater {
          model: root.forms.length

          Action {
            required property int index
            readonly property string form: root.forms[index] ?? ""

            text: ({ element: "Element", screenshot: "Screenshot", text: "Text", both: "Text + screenshot" })[form] ?? ""
            primary: form === root.attachment.form
            foreground: primary ? Look.accent : Look.dim
            fontSize: Look.caption
            horizontalPadding: Look.space(6)
            verticalPadding: Look.space(3)
            onClicked: root.intended("attachment.choose", { id: root.attachment.id, form: form })
          }
        }

        Caption {
          anchors.verticalCenter: parent.verticalCenter
          visible: !!root.attachment.reading
          text: "Reading the text…"
        }
      }
    }

    IconButton {
      Layout.alignment: Qt.AlignTop
      iconText: Icons.close
      tooltipText: "Remove"
      fontSize: Look.body
      onClicked: root.intended("attachment.remove", { id: root.attachment.id })
    }
  }
}
