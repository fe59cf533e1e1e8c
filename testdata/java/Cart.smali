.class public Lcom/example/Cart;
.super Ljava/lang/Object;
.source "Cart.java"

.field private count:I

.method public constructor <init>()V
    .registers 1
    .line 7
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method public add(I)I
    .registers 4
    .param p1, "amount"
    .prologue
    .line 12
    iget v0, p0, Lcom/example/Cart;->count:I
    .local v0, "before":I
    .line 40
    add-int v1, v0, p1
    .end local v0
    .line 13
    iput v1, p0, Lcom/example/Cart;->count:I
    .line 14
    return v1
.end method

.method public add([Ljava/lang/String;J)V
    .registers 5
    .line 20
    array-length v0, p1
    .line 21
    invoke-virtual {p0, v0}, Lcom/example/Cart;->add(I)I
    return-void
.end method

.method public static native checksum()I
.end method
