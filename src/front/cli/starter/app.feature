Feature: The app is up

  # Write steps as you would say them, such as:
  #   When I fill in "Email" with "ada@example.com"
  #   And I click "Sign in"
  #   Then I should see "Welcome back"
  Scenario: The first page opens
    When I go to "PATH"
    Then I should not see "Internal Server Error"
