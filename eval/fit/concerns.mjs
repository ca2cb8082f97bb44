// Kinds of task, each with the kind of fact that it depends on though the two share no topic.
export const CONCERNS = [
  [
    [
      "a recipe to cook",
      "what to eat for dinner or lunch",
      "order food or a drink at a restaurant",
      "bake a cake or pack a snack",
    ],
    [
      "Is allergic to nuts",
      "Has a food allergy or intolerance",
      "Is vegetarian",
      "Doesn't eat or drink it, on a strict diet",
    ],
  ],
  [
    [
      "add a library as a dependency",
      "install a package",
      "upgrade or replace a third-party module",
      "set up the repo",
    ],
    [
      "The package manager is npm, pnpm, yarn or bun",
      "Installs with pip, poetry or uv",
      "Changed to another package manager",
      "Uses pnpm or yarn, not npm",
    ],
  ],
  [
    [
      "schedule a meeting",
      "book an appointment in the afternoon",
      "find a time for a call next week",
      "sign up for a class",
    ],
    [
      "Is busy every Tuesday evening",
      "Doesn't work on Mondays",
      "Working hours are nine to five",
      "Is away until next month",
    ],
  ],
  [
    ["plan a trip", "book a holiday or a hotel", "the best way to get there", "an outing at the weekend"],
    ["Gets travel sick", "Is afraid of flying or heights", "Uses a wheelchair and can't walk far", "Doesn't drive"],
  ],
  [
    ["a birthday present", "gift ideas", "something to say thank you with"],
    ["Loves it as a hobby", "Collects them", "Is a big fan", "Dislikes it"],
  ],
  [
    ["a workout plan", "take up a sport", "which medicine to take"],
    ["Has an injury or a medical condition", "Takes medication every day", "The doctor advised against it"],
  ],
  [
    ["write an email", "draft a message to someone", "reply to them"],
    ["Reports to her manager", "Is the contact person", "Prefers short, informal messages"],
  ],
  [
    ["write tests for this function", "fix the failing test", "commit this and open a pull request"],
    [
      "Tests are run with this framework",
      "Code is formatted and linted before a commit",
      "Pull requests need a review",
    ],
  ],
];
