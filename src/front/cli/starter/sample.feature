Feature: Greetings

  Scenario: A visitor is greeted by name
    When I fill in "Name" with "Ada"
    And I click "Greet"
    Then I should see "Hello, Ada!"
