Option Explicit
Option Private Module

Private described As Boolean

Public Function FunctionNames() As Variant
    FunctionNames = Split($names, " ")
End Function

' MacroOptions fails while no workbook is visible, so this is tried on each activation until it succeeds.
Public Sub DescribeFunctions()
    If described Then Exit Sub
    On Error GoTo later
$descriptions
    described = True
later:
    ThisWorkbook.Saved = True
End Sub

Private Sub Describe(ByVal functionName As String, ByVal summary As String, ByVal details As Variant)
    Application.MacroOptions Macro:="'" & ThisWorkbook.Name & "'!" & functionName, Description:=summary, Category:="Regression", ArgumentDescriptions:=details
End Sub
