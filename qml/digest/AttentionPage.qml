pragma ComponentBehavior: Bound

import QtQuick
import "../core"
import "../kit"

// What steers automatic reviews: the rules, the next reviews, and the user's feedback.
Page {
  id: root

  readonly property var rules: ruleList.result ?? []
  readonly property var reviews: reviewList.result ?? []
  property string opened

  problem: ruleList.error || reviewList.error || calibration.error

  head: Request {
    id: request

    method: "digest.rule.draft"
    placeholder: "A rule, such as: ignore Slack after 18:00"
    text: Place.ruleWords
    onTextChanged: Place.ruleWords = request.text
    onDrafted: preview => Place.showRule(preview, false)
    Component.onCompleted: request.takeFocus()
  }

  Query {
    id: ruleList

    method: "digest.rule.list"
    topics: ["digest"]
  }

  Query {
    id: reviewList

    method: "digest.review.list"
    topics: ["digest"]
  }

  Query {
    id: calibration

    method: "digest.calibration"
    topics: ["digest"]
  }

  Heading {
    topPadding: Look.space(6)
    text: root.rules.length > 1 ? "Rules · the first that matches wins" : "Rules"
  }

  Repeater {
    model: root.rules.length

    Fold {
      id: rule

      required property int index
      readonly property var view: root.rules[rule.index] ?? ({ rule: {} })

      open: root.opened === `rule ${rule.view.rule.id}`
      row.title: rule.view.rule.name ?? ""
      row.detail: rule.view.words === rule.view.rule.name ? "" : rule.view.words ?? ""
      row.note: rule.view.rule.paused ? "paused" : `priority ${rule.view.rule.priority}`
      onToggled: root.opened = rule.open ? "" : `rule ${rule.view.rule.id}`

      Buttons {
        rows: rule.open ? rule.view.actions : []
        onChosen: button => ruleList.change(button.method, button.params)

        Action {
          text: "Edit"
          onClicked: Place.showRule(rule.view, true)
        }
      }
    }
  }

  ListRow {
    width: parent.width
    icon: Icons.plus
    title: "Make a rule by hand"
    onClicked: Place.showRule({ words: "", rule: { name: "", action: "ignore", priority: 50, match: {} } }, true)
  }

  Heading { text: "Next reviews" }

  Words {
    text: reviewList.loaded && root.reviews.length === 0 ? "Nothing is held for later." : ""
    color: Look.dim
  }

  Repeater {
    model: root.reviews.length

    Fold {
      id: review

      required property int index
      readonly property var held: root.reviews[review.index] ?? ({})

      open: root.opened === `review ${review.held.id}`
      row.title: review.held.subject ?? ""
      row.detail: [review.held.wakes, review.held.reason].filter(Boolean).join(" · ")
      row.note: review.held.hidden ? "hidden" : ""
      onToggled: root.opened = review.open ? "" : `review ${review.held.id}`

      Buttons {
        rows: review.open ? review.held.actions : []
        onChosen: button => reviewList.change(button.method, button.params)
      }
    }
  }

  Heading { text: "Calibration" }

  ListRow {
    width: parent.width
    title: ({ sooner: "Digests come sooner", later: "Digests come later" })[calibration.result?.direction] ?? "The timing is steady"
    detail: calibration.result?.text ?? ""
    detailLines: 5
  }
}
