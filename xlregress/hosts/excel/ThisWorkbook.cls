Option Explicit

Private WithEvents App As Application

Private Sub Workbook_Open()
    Dim book As Workbook
    Set App = Application
    For Each book In Application.Workbooks
        RepairBook book
    Next book
    DescribeFunctions
End Sub

Private Sub App_WorkbookOpen(ByVal Wb As Workbook)
    If Not Wb.IsAddin Then RepairBook Wb
End Sub

Private Sub App_WorkbookActivate(ByVal Wb As Workbook)
    DescribeFunctions
End Sub
