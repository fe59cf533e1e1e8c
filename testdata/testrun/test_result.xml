<?xml version='1.0' encoding='UTF-8' standalone='no' ?>
<Result suite_name="CTS">
  <Module name="CtsListTestCases" abi="x86_64" done="true">
    <TestCase name="com.example.ListTest">
      <Test result="pass" name="early"/>
      <Test result="fail" name="sorts[size(9)]"><Failure message="unsorted"/></Test>
    </TestCase>
  </Module>
  <Module name="CtsViewTestCases" abi="x86_64" done="false">
    <TestCase name="com.example.ViewTest">
      <Test result="INCOMPLETE" name="draws"/>
    </TestCase>
  </Module>
</Result>
