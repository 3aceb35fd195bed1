Feature: The dashboard
  The ATM has renamed its "Withdraw" button since the one scenario was recorded.

  Scenario: From a red run to an approved fix
    When I click "Replay all"
    Then I should see "1 failed in"
    And I should see "When it failed"
    When I click "Propose a fix"
    Then I should see "1 proposed in"
    And I should see "A fix is waiting for approval"
    When I click "Inspect"
    Then I should see "Candidates"
    When I press the "Escape" key
    And I click "Approve"
    Then I should see "1 passed in"
